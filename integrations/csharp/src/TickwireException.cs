using System;
using System.Runtime.InteropServices;

namespace Tickwire;

/// <summary>A call that failed. A bad argument is an <see cref="ArgumentException"/> instead.</summary>
public sealed class TickwireException : Exception
{
    private TickwireException(ErrorKind kind, string message) : base(message) => Kind = kind;

    /// <summary>The sort of failure.</summary>
    public ErrorKind Kind { get; }

    internal static unsafe void Check(uint status)
    {
        if (status == 0)
        {
            return;
        }
        var message = Reader.Fresh.Text(Native.LastError());
        throw (ErrorKind)(status - 1) switch
        {
            ErrorKind.BadArgument => new ArgumentException(message),
            ErrorKind.Disposed => new ObjectDisposedException(null, message),
            var kind => (Exception)new TickwireException(kind, message),
        };
    }
}

internal static unsafe partial class Native
{
    private const string Library = "tickwire";

    [DllImport(Library, EntryPoint = "tw_last_error", CallingConvention = CallingConvention.Cdecl)]
    internal static extern byte* LastError();
}
