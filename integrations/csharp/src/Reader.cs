using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickwire;

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct RawList
{
    internal void* Items;
    internal UIntPtr Count;
}

/// <summary>Copies results out of native memory. A pooled one makes no garbage once it has seen their like.</summary>
internal sealed unsafe class Reader
{
    private const int LongestKept = 256;
    private const int MostKept = 4096;

    private readonly Dictionary<Type, Pool>? pools;
    private readonly Dictionary<ulong, string>? strings;
    private readonly Dictionary<long, Array>? lists;

    private Reader(bool isPooled)
    {
        pools = isPooled ? new() : null;
        strings = isPooled ? new() : null;
        lists = isPooled ? new() : null;
    }

    /// <summary>One whose results are the caller's to keep.</summary>
    internal static Reader Fresh { get; } = new(isPooled: false);

    internal static Reader Pooled() => new(isPooled: true);

    /// <summary>Takes back all the lists that it has given.</summary>
    internal Reader Emptied()
    {
        foreach (var pool in pools!)
        {
            pool.Value.Used = 0;
        }
        return this;
    }

    /// <summary>Room for a list's items.</summary>
    internal ArraySegment<T> Take<T>(RawList list)
    {
        var count = checked((int)list.Count);
        if (pools == null || count == 0)
        {
            return count == 0 ? Array.Empty<T>() : new T[count];
        }
        if (!pools.TryGetValue(typeof(T), out var pool))
        {
            pools[typeof(T)] = pool = new Pool { Items = Array.Empty<T>() };
        }
        if (pool.Used + count > pool.Items.Length)
        {
            // The segments that it has given keep the old array.
            pool.Items = new T[2 * (pool.Used + count)];
        }
        pool.Used += count;
        return new ArraySegment<T>((T[])pool.Items, pool.Used - count, count);
    }

    internal ArraySegment<T> Copy<T>(RawList list) where T : unmanaged
    {
        var all = Take<T>(list);
        new ReadOnlySpan<T>(list.Items, all.Count).CopyTo(all);
        return all;
    }

    internal ArraySegment<string> Texts(RawList list)
    {
        var all = Take<string>(list);
        for (var at = 0; at < all.Count; at++)
        {
            all[at] = Text(((byte**)list.Items)[at]);
        }
        return all;
    }

    /// <summary>A list that no later frame changes. The same short one is given again, and so makes no garbage.</summary>
    internal ArraySegment<T> Lasting<T>(ArraySegment<T> items)
    {
        if (lists == null || items.Count == 0)
        {
            return items;
        }
        if (items.Count > LongestKept)
        {
            return items.ToArray();
        }
        var comparer = EqualityComparer<T>.Default;
        var hash = 0L;
        foreach (var item in items)
        {
            hash = (hash + comparer.GetHashCode(item!) + 1) * 0x100000001b3;
        }
        var known = lists.TryGetValue(hash, out var found) ? found as T[] : null;
        var isSame = known?.Length == items.Count;
        for (var at = 0; isSame && at < items.Count; at++)
        {
            isSame = comparer.Equals(known![at], items[at]);
        }
        if (!isSame)
        {
            if (lists.Count >= MostKept)
            {
                lists.Clear();
            }
            lists[hash] = known = items.ToArray();
        }
        return known!;
    }

    internal string Text(byte* bytes)
    {
        var length = 0;
        var hash = 0UL;
        while (bytes[length] != 0)
        {
            hash = (hash ^ bytes[length++]) * 0x100000001b3;
        }
        if (strings == null || length > LongestKept)
        {
            return Encoding.UTF8.GetString(bytes, length);
        }
        var room = stackalloc char[LongestKept];
        var characters = new ReadOnlySpan<char>(room, Encoding.UTF8.GetChars(bytes, length, room, LongestKept));
        if (strings.TryGetValue(hash, out var known) && characters.SequenceEqual(known))
        {
            return known;
        }
        if (strings.Count >= MostKept)
        {
            strings.Clear();
        }
        return strings[hash] = new string(characters);
    }

    private sealed class Pool
    {
        internal Array Items = null!;
        internal int Used;
    }
}
