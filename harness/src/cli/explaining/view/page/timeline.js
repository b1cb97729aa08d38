// Looks things up in one level's timeline. Lengths are centimetres, and y is up.

const ROOM_MARGIN = 150;
const ROOM_GAP = 250;

/** How many of a flat list's entries, `stride` numbers each and sorted by the first, begin at or before `tick`. */
function countUpTo(list, stride, tick) {
  let [low, high] = [0, list.length / stride];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle * stride] <= tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Timeline {
  constructor(data) {
    Object.assign(this, data, { events: unpack(data.events, 5), signals: unpack(data.signals, 4), wires: unpack(data.wires, 2) });
    for (const room of this.rooms) room.solids = unpack(room.solids, 5);
    for (const entity of this.entities) Object.assign(entity, { track: unpack(entity.track, 4), states: unpack(entity.states, 3) });
    this.longestWait = 0;
    for (let at = 0; at < this.signals.length; at += 4) {
      this.longestWait = Math.max(this.longestWait, this.signals[at] - this.signals[at + 1]);
    }
    this.measureRooms();
    this.placeLogic();
    this.arrangeRooms();
  }

  measureRooms() {
    for (const room of this.rooms) {
      room.box = [Infinity, Infinity, -Infinity, -Infinity];
      for (let at = 0; at < room.solids.length; at += 5) {
        Timeline.grow(room, room.solids[at], room.solids[at + 1], 0);
        Timeline.grow(room, room.solids[at + 2], room.solids[at + 3], 0);
      }
      for (const [left, bottom, right, top] of room.grids.map(Timeline.boxOf)) {
        Timeline.grow(room, left, bottom, 0);
        Timeline.grow(room, right, top, 0);
      }
    }
    for (const { track } of this.entities) {
      for (let at = 0; at < track.length; at += 4) {
        if (track[at + 1] >= 0) Timeline.grow(this.rooms[track[at + 1]], track[at + 2], track[at + 3], ROOM_MARGIN);
      }
    }
    for (const room of this.rooms) if (room.box[0] === Infinity) Timeline.grow(room, 0, 0, ROOM_MARGIN);
  }

  static boxOf({ left, top, size, columns, rows }) {
    return [left, top - rows * size, left + columns * size, top];
  }

  static grow({ box }, x, y, margin) {
    box.splice(0, 4, Math.min(box[0], x - margin), Math.min(box[1], y - margin), Math.max(box[2], x + margin), Math.max(box[3], y + margin));
  }

  /** Gates, relays and the like are in no room, so each is drawn among what it is wired to. */
  placeLogic() {
    const neighbours = new Map();
    for (let at = 0; at < this.wires.length; at++) {
      const entity = this.entities[this.wires[at]];
      if (entity.track.length) continue;
      if (!neighbours.has(entity)) neighbours.set(entity, []);
      neighbours.get(entity).push(this.entities[this.wires[at ^ 1]]);
    }
    const [taken, nextFree] = [new Set(), new Map()];
    const put = (entity, room, x, y) => {
      const cell = () => `${room} ${Math.round(x / 120)} ${Math.round(y / 120)}`;
      const wanted = cell();
      y = nextFree.get(wanted) ?? y;
      while (taken.has(cell())) y -= 120;
      nextFree.set(wanted, y);
      taken.add(cell());
      Object.assign(entity, { track: [this.first, room, x, y], isLogic: true });
      Timeline.grow(this.rooms[room], x, y, ROOM_MARGIN);
    };
    for (const { track } of this.entities) taken.add(`${track[1]} ${Math.round(track[2] / 120)} ${Math.round(track[3] / 120)}`);
    for (let round = 0; round < 8; round++) {
      for (const [entity, others] of neighbours) {
        const placed = others.filter(other => other.track.length).map(other => other.track);
        const near = placed.filter(track => track[1] === placed[0][1]);
        const mean = part => near.reduce((sum, track) => sum + track[part], 0) / near.length;
        if (!entity.track.length && near.length) put(entity, near[0][1], mean(2), mean(3));
      }
    }
    // What is left has no wire to anything with a place. Each chain of it runs left to right, under the first room.
    const isEverThere = entity => entity.states.some((string, part) => part % 3 === 1 && this.strings[string] !== "gone");
    const targets = new Map();
    for (let at = 0; at < this.wires.length; at += 2) {
      const from = this.entities[this.wires[at]];
      if (!from.track.length) (targets.get(from) ?? targets.set(from, []).get(from)).push(this.entities[this.wires[at + 1]]);
    }
    const [fed, loose] = [new Set([...targets.values()].flat()), this.entities.filter(entity => !entity.track.length && isEverThere(entity))];
    const [left, bottom] = this.rooms[0].box;
    for (const source of [...loose.filter(entity => !fed.has(entity)), ...loose]) {
      const queue = [[source, 0]];
      for (const [entity, column] of queue) {
        if (entity.track.length) continue;
        put(entity, 0, left + ROOM_MARGIN + column % 24 * 240, bottom - 120 - column % 2 * 50);
        for (const next of targets.get(entity) ?? []) queue.push([next, column + 1]);
      }
    }
  }

  /** Sets the rooms out in rows, in one atlas. */
  arrangeRooms() {
    const size = ({ box }) => [box[2] - box[0] + ROOM_GAP, box[3] - box[1] + ROOM_GAP];
    const width = Math.sqrt(this.rooms.reduce((area, room) => area + size(room)[0] * size(room)[1], 0)) * 1.5;
    let [x, top, bottom, right] = [0, 0, 0, 0];
    for (const room of [...this.rooms].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }))) {
      const [across, down] = size(room);
      if (x > 0 && x + across > width) [x, top] = [0, bottom];
      room.shift = [x - room.box[0], top - room.box[3]];
      room.atlasBox = room.box.map((edge, at) => edge + room.shift[at % 2]);
      [x, bottom, right] = [x + across, Math.min(bottom, top - down), Math.max(right, x + across)];
    }
    this.atlasBox = [0, bottom + ROOM_GAP, right - ROOM_GAP, 0];
  }

  /** Where an entity is, in its room and in the atlas, or nothing while it is out of the world. */
  locationAt({ track }, tick) {
    const at = (countUpTo(track, 4, tick) - 1) * 4;
    if (at < 0 || track[at + 1] < 0) return null;
    const room = this.rooms[track[at + 1]];
    const share = track[at + 5] === track[at + 1] ? (tick - track[at]) / (track[at + 4] - track[at]) : 0;
    const [x, y] = [2, 3].map(part => track[at + part] + (share && share * (track[at + 4 + part] - track[at + part])));
    return { room, x, y, atlas: [x + room.shift[0], y + room.shift[1]] };
  }

  stateAt({ states }, tick) {
    const at = (countUpTo(states, 3, tick) - 1) * 3;
    return at < 0 ? { state: "gone", detail: "" } : { state: this.strings[states[at + 1]], detail: this.strings[states[at + 2]] };
  }

  /** The signals that are on their way, or that arrived in the last `fadeTicks` ticks. */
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
