using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using Tickwire;

/// <summary>`tour`, `faults`, `garbage`, or `peer ADDRESS REPLAY`.</summary>
internal static class Program
{
    private const ulong Player = 1UL << 60;

    private static void Main(string[] arguments)
    {
        Action run = arguments[0] switch
        {
            "tour" => Tour,
            "faults" => Faults,
            "garbage" => Garbage,
            _ => () => Peer(arguments[1], arguments[2]),
        };
        run();
    }

    /// <summary>The tour that integrations/api/examples/tour.rs plays.</summary>
    private static void Tour()
    {
        static LevelFile Read(string path) => new() { Path = path, Bytes = File.ReadAllBytes(path) };
        using var level = Level.Load(Read("barrow.toml"), Read("barrow.lua"));
        using var session = Session.Alone(level, new Options { Players = new[] { Player }, Seed = 7 });
        var sum = 0.0;
        var ware = "";
        for (var number = 0; number < 900; number++)
        {
            session.SetControls(Player, new Controls
            {
                MoveX = number switch { < 50 => 0.75f, (>= 100 and < 130) or >= 300 => 1, _ => 0 },
                MoveY = number switch { < 50 => 0.5f, >= 250 and < 283 => -1, _ => 0 },
                Interact = number % 50 == 49 && number > 400,
            });
            switch (number)
            {
                case 60: session.Interact(Player, "use", session.Find("pedlar")); break;
                case 70: ware = session.MenuOf(Player)?.Entries[0].Prompt.Label; break;
                case 71 or 72: session.Choose(Player, 0); break;
                case 80: session.Perform(Player, Command.Close); break;
                case 140: session.Craft(Player, "sword", 1); break;
                case 240: session.PerformText(Player, "equip sword"); break;
            }
            var frame = session.Advance(1.0 / 60);
            sum += frame.Appeared.Sum(it => it.Kind.Length + it.Name.Length + (double)it.Size.Z);
            sum += frame.Looks.Sum(it => it.Health + (it.IsEnabled ? 1 : 0));
            sum += frame.Poses.Sum(it => (double)it.Room + it.Position.Y + it.FacingDegrees);
            sum += frame.Events.Sum(it => it.Tick + it.Fields.Sum(field => field.Number));
            sum += frame.Players.Sum(it => it.Prompt.Length + (it.HasMenu && it.Id == Player ? 1 : 0));
        }
        Console.WriteLine($"{session.Hash} {(long)sum} {ware}, {session.Equipment(Player)[0].Name}, {session.Objectives()[0].Text}");
    }

    private static T Throws<T>(Action call) where T : Exception
    {
        try
        {
            call();
        }
        catch (T error)
        {
            return error;
        }
        throw new InvalidOperationException($"there was no {typeof(T)}");
    }

    private static void Expect(bool holds, string what) => _ = holds ? 0 : throw new InvalidOperationException(what);

    private static void Faults()
    {
        var barrow = Level.Embedded("barrow");
        var session = Session.Alone(barrow);
        var urn = session.Find("urn");
        Expect(session.MenuOf(0) == null, "no menu is open");
        Throws<ArgumentException>(() => session.Choose(0, 3));
        Throws<ArgumentException>(() => session.Perform(0, (Command)99));
        Throws<ArgumentException>(() => session.Fact("\ud800"));
        Throws<ArgumentException>(() => session.Interact(0, "use\0d", urn));
        Throws<ArgumentNullException>(() => session.Interact(0, null!, urn));
        Throws<ArgumentNullException>(() => Session.Alone(null!));
        Throws<ArgumentNullException>(() => Level.Load(null!));
        var file = new LevelFile { Path = "tür.toml", Bytes = Encoding.UTF8.GetBytes("name = 'Tür 🚪'") };
        using var next = Level.Load(file);
        Expect(next.Name == "Tür 🚪" && Level.Check(file).Length == 0, "text comes back as it went in");
        var naming = new LevelFile { Path = "a.toml", Bytes = Encoding.UTF8.GetBytes("include = ['tür.toml', 'b.toml']") };
        Expect(string.Join(" ", Level.Dependencies(naming)) == "tür.toml b.toml", "a list of texts comes back");
        session.ChangeLevel(next, 0);
        var first = session.Advance(0.1).Events.ToArray();
        string Described() => string.Join(" ", first.SelectMany(it => it.Fields));
        var described = Described();
        for (var number = 0; number < 5; number++)
        {
            session.Perform(0, Command.Throw);
            session.Advance(0.1);
        }
        Expect(described.Contains("coin") && Described() == described, "an event can be kept");
        Expect(Throws<TickwireException>(() => session.Interact(0, "use", urn)).Kind == ErrorKind.StaleId, "the urn has gone");
        var kept = session.Advance(0.1);
        session.Dispose();
        session.Dispose();
        barrow.Dispose();
        Expect(kept.Players[0].IsLocal, "a frame outlives its session");
        Throws<ObjectDisposedException>(() => session.Advance(0.1));
        Throws<ObjectDisposedException>(() => Session.Alone(barrow));
    }

    /// <summary>Two peers who walk up to props and away again, with their datagrams carried by hand.</summary>
    private static void Garbage()
    {
        using var level = Level.Embedded("barrow");
        using var host = Session.Host(level, new Options { Players = new ulong[] { 0 } });
        using var guest = Session.Join("host", new Options { Players = new ulong[] { 1 } });
        var seen = 0;
        void Play(Session own, ulong player, string name, Session other, int number)
        {
            own.SetControls(player, new Controls { MoveY = number % 120 < 60 ? 1 : -1 });
            var frame = own.Advance(1.0 / 60);
            foreach (var datagram in frame.Datagrams) other.Receive(name, datagram.Bytes);
            foreach (var seated in frame.Players) seen += seated.Prompt.Length > 0 && frame.Poses.Count > 1 ? 1 : 0;
        }
        var before = 0L;
        for (var number = 0; number < 2400; number++)
        {
            if (number == 1200) (before, seen) = (GC.GetAllocatedBytesForCurrentThread(), 0);
            Play(host, 0, "host", guest, number);
            Play(guest, 1, "guest", host, number);
        }
        var made = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(made == 0 && seen > 1000, $"{made} bytes of garbage, and {seen} prompts");
    }

    /// <summary>Joins by a socket of its own that loses a tenth each way, and records.</summary>
    private static void Peer(string address, string replay)
    {
        using var socket = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0));
        using var session = Session.Join(address, new Options { Players = new ulong[] { 1 } });
        session.StartRecording();
        var loss = new Random(1);
        var clock = Stopwatch.StartNew();
        for (var last = 0.0; ; Thread.Sleep(8))
        {
            while (socket.Available > 0)
            {
                IPEndPoint? from = null;
                var bytes = socket.Receive(ref from);
                if (loss.Next(10) > 0) session.Receive(from.ToString(), bytes);
            }
            var elapsed = clock.Elapsed.TotalSeconds - last;
            last += elapsed;
            var frame = session.Advance(elapsed);
            foreach (var datagram in frame.Datagrams.Where(_ => loss.Next(10) > 0))
            {
                var to = datagram.To.Split(':');
                socket.Send(datagram.Bytes.ToArray(), datagram.Bytes.Count, new IPEndPoint(IPAddress.Parse(to[0]), int.Parse(to[1])));
            }
            if (frame.Stage == Stage.Finished) break;
            session.SetControls(1, new Controls { MoveY = frame.Tick % 70 < 35 ? 1 : -1, Interact = frame.Tick % 30 == 0 });
        }
        File.WriteAllBytes(replay, session.FinishRecording());
        Console.WriteLine(session.Hash);
    }
}
