using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickwire;

/// <summary>Keeps the native form of one call's arguments until it is over, with no garbage.</summary>
internal sealed unsafe class Inputs : IDisposable
{
    private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

    [ThreadStatic]
    private static Inputs? ofThread;

    private readonly List<IntPtr> blocks = new();
    private readonly List<NativeObject> held = new();

    internal static Inputs Begin() => ofThread ??= new Inputs();

    internal static T Given<T>(T? argument, string name) where T : class => argument ?? throw new ArgumentNullException(name);

    /// <summary>Its handle, which its finalizer cannot now free before the call.</summary>
    internal uint Hold(NativeObject argument)
    {
        held.Add(argument);
        return argument.Handle;
    }

    internal byte* Text(string? text)
    {
        text ??= "";
        if (text.Contains('\0'))
        {
            throw new ArgumentException("text cannot have a zero character in it");
        }
        var length = Strict.GetByteCount(text);
        var bytes = (byte*)Allocate(length + 1);
        fixed (char* characters = text)
        {
            bytes[Strict.GetBytes(characters, text.Length, bytes, length)] = 0;
        }
        return bytes;
    }

    internal RawList Copy<T>(ReadOnlySpan<T> items) where T : unmanaged
    {
        var copy = Allocate(checked(items.Length * sizeof(T)));
        items.CopyTo(new Span<T>(copy, items.Length));
        return new RawList { Items = copy, Count = (UIntPtr)items.Length };
    }

    public void Dispose()
    {
        foreach (var block in blocks)
        {
            Marshal.FreeHGlobal(block);
        }
        blocks.Clear();
        held.Clear();
    }

    private void* Allocate(int bytes)
    {
        blocks.Add(Marshal.AllocHGlobal(Math.Max(bytes, 1)));
        return (void*)blocks[^1];
    }
}
