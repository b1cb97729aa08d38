// Looks things up in one level's film. Lengths are centimetres, and y is up.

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

class Film {
  constructor(data) {
    Object.assign(this, data);
    this.longestWait = 0;
    for (let at = 0; at < this.pulses.length; at += 4) {
      this.longestWait = Math.max(this.longestWait, this.pulses[at] - this.pulses[at + 1]);
    }
    this.measureRooms();
    this.placeLogic();
    this.arrangeRooms();
  }

  measureRooms() {
    for (const room of this.rooms) {
      room.box = [Infinity, Infinity, -Infinity, -Infinity];
      for (let at = 0; at < room.solids.length; at += 5) {
        Film.grow(room, room.solids[at], room.solids[at + 1], 0);
        Film.grow(room, room.solids[at + 2], room.solids[at + 3], 0);
      }
    }
    for (const { trail } of this.roles) {
      for (let at = 0; at < trail.length; at += 4) {
        if (trail[at + 1] >= 0) Film.grow(this.rooms[trail[at + 1]], trail[at + 2], trail[at + 3], ROOM_MARGIN);
      }
    }
    for (const room of this.rooms) if (room.box[0] === Infinity) Film.grow(room, 0, 0, ROOM_MARGIN);
  }

  static grow({ box }, x, y, margin) {
    box.splice(0, 4, Math.min(box[0], x - margin), Math.min(box[1], y - margin), Math.max(box[2], x + margin), Math.max(box[3], y + margin));
  }

  /** Gates, relays and the like are in no room, so each is drawn among what it is wired to. */
  placeLogic() {
    const neighbours = new Map();
    for (let at = 0; at < this.wires.length; at++) {
      const role = this.roles[this.wires[at]];
      if (role.trail.length) continue;
      if (!neighbours.has(role)) neighbours.set(role, []);
      neighbours.get(role).push(this.roles[this.wires[at ^ 1]]);
    }
    const [taken, nextFree] = [new Set(), new Map()];
    const put = (role, room, x, y) => {
      const cell = () => `${room} ${Math.round(x / 120)} ${Math.round(y / 120)}`;
      const wanted = cell();
      y = nextFree.get(wanted) ?? y;
      while (taken.has(cell())) y -= 120;
      nextFree.set(wanted, y);
      taken.add(cell());
      Object.assign(role, { trail: [this.first, room, x, y], isLogic: true });
      Film.grow(this.rooms[room], x, y, ROOM_MARGIN);
    };
    for (const { trail } of this.roles) taken.add(`${trail[1]} ${Math.round(trail[2] / 120)} ${Math.round(trail[3] / 120)}`);
    for (let round = 0; round < 8; round++) {
      for (const [role, others] of neighbours) {
        const placed = others.filter(other => other.trail.length).map(other => other.trail);
        const near = placed.filter(trail => trail[1] === placed[0][1]);
        const mean = part => near.reduce((sum, trail) => sum + trail[part], 0) / near.length;
        if (!role.trail.length && near.length) put(role, near[0][1], mean(2), mean(3));
      }
    }
    // What is left has no wire to anything with a place. Each chain of it runs left to right, under the first room.
    const isEverThere = role => role.looks.some((word, part) => part % 3 === 1 && this.words[word] !== "gone");
    const targets = new Map();
    for (let at = 0; at < this.wires.length; at += 2) {
      const from = this.roles[this.wires[at]];
      if (!from.trail.length) (targets.get(from) ?? targets.set(from, []).get(from)).push(this.roles[this.wires[at + 1]]);
    }
    const [fed, loose] = [new Set([...targets.values()].flat()), this.roles.filter(role => !role.trail.length && isEverThere(role))];
    const [left, bottom] = this.rooms[0].box;
    for (const source of [...loose.filter(role => !fed.has(role)), ...loose]) {
      const queue = [[source, 0]];
      for (const [role, column] of queue) {
        if (role.trail.length) continue;
        put(role, 0, left + ROOM_MARGIN + column % 24 * 240, bottom - 120 - column % 2 * 50);
        for (const next of targets.get(role) ?? []) queue.push([next, column + 1]);
      }
    }
  }

  /** Sets the rooms out in rows, on one sheet. */
  arrangeRooms() {
    const size = ({ box }) => [box[2] - box[0] + ROOM_GAP, box[3] - box[1] + ROOM_GAP];
    const width = Math.sqrt(this.rooms.reduce((area, room) => area + size(room)[0] * size(room)[1], 0)) * 1.5;
    let [x, top, bottom, right] = [0, 0, 0, 0];
    for (const room of [...this.rooms].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }))) {
      const [across, down] = size(room);
      if (x > 0 && x + across > width) [x, top] = [0, bottom];
      room.shift = [x - room.box[0], top - room.box[3]];
      room.onSheet = room.box.map((edge, at) => edge + room.shift[at % 2]);
      [x, bottom, right] = [x + across, Math.min(bottom, top - down), Math.max(right, x + across)];
    }
    this.onSheet = [0, bottom + ROOM_GAP, right - ROOM_GAP, 0];
  }

  /** Where a role is, in its room and on the sheet, or nothing while it is out of the world. */
  spot({ trail }, tick) {
    const at = (countUpTo(trail, 4, tick) - 1) * 4;
    if (at < 0 || trail[at + 1] < 0) return null;
    const room = this.rooms[trail[at + 1]];
    const share = trail[at + 5] === trail[at + 1] ? (tick - trail[at]) / (trail[at + 4] - trail[at]) : 0;
    const [x, y] = [2, 3].map(part => trail[at + part] + (share && share * (trail[at + 4 + part] - trail[at + part])));
    return { room, x, y, sheet: [x + room.shift[0], y + room.shift[1]] };
  }

  look({ looks }, tick) {
    const at = (countUpTo(looks, 3, tick) - 1) * 3;
    return at < 0 ? { state: "gone", detail: "" } : { state: this.words[looks[at + 1]], detail: this.words[looks[at + 2]] };
  }

  /** The signals that are on their way, or that arrived in the last `afterglow` ticks. */
  *signals(tick, afterglow) {
    const { pulses } = this;
    const end = countUpTo(pulses, 4, tick + this.longestWait) * 4;
    for (let at = countUpTo(pulses, 4, tick - afterglow) * 4; at < end; at += 4) {
      const [arrives, sent] = [pulses[at], pulses[at + 1]];
      if (sent > tick) continue;
      const share = tick >= arrives ? 1 : (tick - sent) / (arrives - sent);
      yield { from: this.roles[pulses[at + 2]], to: this.roles[pulses[at + 3]], share, glow: Math.min(1, 1 - (tick - arrives) / afterglow) };
    }
  }
}
