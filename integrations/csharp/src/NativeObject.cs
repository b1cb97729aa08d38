using System;
using System.Threading;

namespace Tickwire;

/// <summary>Something that the native library holds. Any thread can use it, and calls on it take turns.</summary>
public abstract class NativeObject : IDisposable
{
    private readonly object gate = new();
    private uint handle;
    private Reader? reader;

    private protected NativeObject(uint handle) => this.handle = handle;

    /// <summary>Frees it, if nobody has.</summary>
    ~NativeObject() => Free();

    internal uint Handle => handle != 0 ? handle : throw new ObjectDisposedException(GetType().Name);

    /// <summary>Frees it. Any later call on it throws an <see cref="ObjectDisposedException"/>.</summary>
    public void Dispose()
    {
        Free();
        GC.SuppressFinalize(this);
    }

    private protected abstract void Release(uint handle);

    /// <summary>Keeps other threads, the finalizer's too, from freeing a result while it is read.</summary>
    private protected Turn TakeTurn()
    {
        Monitor.Enter(gate);
        return new Turn(this);
    }

    private protected Reader ReusedReader() => (reader ??= Reader.Pooled()).Emptied();

    private void Free()
    {
        using var turn = TakeTurn();
        if (handle != 0)
        {
            Release(handle);
            handle = 0;
        }
    }

    private protected readonly ref struct Turn
    {
        private readonly NativeObject owner;

        internal Turn(NativeObject owner) => this.owner = owner;

        public void Dispose() => Monitor.Exit(owner.gate);
    }
}
