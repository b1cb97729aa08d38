// Looks things up in one level's timeline. Lengths are centimetres, and y is up.

/** How many steps of a chain are shown, the nearest first. */
const MOST_STEPS = 60;

/**
 * How many of a flat list's entries, `stride` numbers each and sorted by the first, begin at or before `tick`.
 * @param {number[]} list
 * @param {number} stride
 * @param {number} tick
 */
function countUpTo(list, stride, tick) {
  let [low, high] = [0, list.length / stride];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle * stride] <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Entity} entity */
function isActor({ kind }) {
  return kind === "player" || kind === "enemy";
}

class Timeline {
  atlasBox = /** @type {Box} */ ([0, 0, 0, 0]);
  longestWait = 0;
  /** Each step of a chain by its number, with those that it follows from. It is unpacked when first wanted. */
  steps = /** @type {Map<number, Step & { because: number[] }> | null} */ (null);

  /** @param {PackedTimeline} packed */
  constructor(packed) {
    this.packed = packed;
    this.name = packed.name;
    this.rate = packed.rate;
    this.first = packed.first;
    this.last = packed.last;
    this.strings = packed.strings;
    this.events = unpack(packed.events, 5);
    this.signals = unpack(packed.signals, 4);
    this.wires = unpack(packed.wires, 2);
    /** @type {Room[]} */
    this.rooms = packed.rooms.map(room => ({ ...room, solids: unpack(room.solids, 5), hulls: unpack(room.hulls, 10), box: [0, 0, 0, 0], shift: [0, 0], atlasBox: [0, 0, 0, 0] }));
    /** @type {Entity[]} */
    this.entities = packed.entities.map(entity => ({
      ...entity, track: unpack(entity.track, 4), states: unpack(entity.states, 4), causes: unpack(entity.causes, 2), isLogic: false,
    }));
    for (let at = 0; at < this.signals.length; at += 4) {
      this.longestWait = Math.max(this.longestWait, this.signals[at] - this.signals[at + 1]);
    }
    measureRooms(this);
    placeLogic(this);
    arrangeRooms(this);
  }

  /**
   * Where an entity is, in its room and in the atlas, or nothing while it is out of the world.
   * @param {Entity} entity
   * @param {number} tick
   */
  locationAt({ track }, tick) {
    const at = (countUpTo(track, 4, tick) - 1) * 4;
    if (at < 0 || track[at + 1] < 0) return null;
    const room = this.rooms[track[at + 1]];
    const share = track[at + 5] === track[at + 1] ? (tick - track[at]) / (track[at + 4] - track[at]) : 0;
    const [x, y] = [2, 3].map(part => track[at + part] + (share && share * (track[at + 4 + part] - track[at + part])));
    return { room, x, y, atlas: /** @type {Point} */ ([x + room.shift[0], y + room.shift[1]]) };
  }

  /**
   * Where it is, or else where it last was or first will be.
   * @param {Entity} entity
   * @param {number} tick
   */
  lastLocationAt(entity, tick) {
    const before = entity.track[Math.max(0, countUpTo(entity.track, 4, tick) - 2) * 4];
    return this.locationAt(entity, tick) ?? this.locationAt(entity, before);
  }

  /**
   * @param {Entity} entity
   * @param {number} tick
   */
  stateAt({ states }, tick) {
    const at = (countUpTo(states, 4, tick) - 1) * 4;
    if (at < 0) return { state: "gone", detail: "", isDisabled: false };
    return { state: this.strings[states[at + 1]], detail: this.strings[states[at + 2]], isDisabled: states[at + 3] === 1 };
  }

  /**
   * One for each seat: whoever has it, or else last had it.
   * @param {number} tick
   */
  playersAt(tick) {
    const since = (/** @type {Entity} */ player) => {
      const changes = countUpTo(player.states, 4, tick);
      return this.stateAt(player, tick).state !== "gone" ? Infinity : changes ? player.states[changes * 4 - 4] : -1;
    };
    const seats = /** @type {Map<string, Entity>} */ (new Map());
    for (const player of this.entities.filter(entity => entity.kind === "player" && since(entity) >= 0)) {
      if (since(player) >= since(seats.get(player.name) ?? player)) seats.set(player.name, player);
    }
    return [...seats.values()];
  }

  /**
   * The next entity in the world after one, forward or back and wrapping round, or -1.
   * @param {number} from
   * @param {number} way
   * @param {number} tick
   */
  nextPresent(from, way, tick) {
    const count = this.entities.length;
    for (let step = 1; step <= count; step++) {
      const at = ((from < 0 && way < 0 ? 0 : from) + way * step + count) % count;
      if (this.stateAt(this.entities[at], tick).state !== "gone") return at;
    }
    return -1;
  }

  unpackSteps() {
    const [rows, edges] = [unpack(this.packed.steps, 4), unpack(this.packed.because, 2)];
    const steps = /** @type {Map<number, Step & { because: number[] }>} */ (new Map());
    for (let at = 0; at < rows.length; at += 4) {
      steps.set(rows[at], { tick: rows[at + 1], text: this.strings[rows[at + 2]], effects: this.strings[rows[at + 3]], because: [] });
    }
    for (let at = 0; at < edges.length; at += 2) steps.get(edges[at])?.because.push(edges[at + 1]);
    return steps;
  }

  /**
   * A prop's last change and what led to it, oldest first, if it has changed.
   * @param {Entity} prop
   * @param {number} tick
   */
  chainAt({ causes }, tick) {
    const at = (countUpTo(causes, 2, tick) - 1) * 2;
    if (at < 0) return null;
    const all = this.steps ??= this.unpackSteps();
    const numbers = new Set([causes[at + 1]]);
    for (const number of numbers) {
      if (numbers.size <= MOST_STEPS) all.get(number)?.because.forEach(earlier => numbers.add(earlier));
    }
    const steps = [...numbers].slice(0, MOST_STEPS).sort((a, b) => a - b).flatMap(number => all.get(number) ?? []);
    return { tick: causes[at], steps, isWhole: steps.length === numbers.size };
  }

  /**
   * The signals that are on their way, or that arrived in the last `fadeTicks` ticks.
   * @param {number} tick
   * @param {number} fadeTicks
   */
  *activeSignals(tick, fadeTicks) {
    const { signals } = this;
    const end = countUpTo(signals, 4, tick + this.longestWait) * 4;
    for (let at = countUpTo(signals, 4, tick - fadeTicks) * 4; at < end; at += 4) {
      const [arrives, sent] = [signals[at], signals[at + 1]];
      if (sent > tick) continue;
      const share = tick >= arrives ? 1 : (tick - sent) / (arrives - sent);
      yield { from: this.entities[signals[at + 2]], to: this.entities[signals[at + 3]], share, opacity: Math.min(1, 1 - (tick - arrives) / fadeTicks) };
    }
  }
}
