// Gives rooms their boxes and sets them out in one atlas, and finds places for the props that have none.

const ROOM_MARGIN = 150;
const ROOM_GAP = 250;

/** @param {Timeline} timeline */
function measureRooms(timeline) {
  for (const room of timeline.rooms) {
    room.box = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = 0; at < room.solids.length; at += 5) {
      grow(room, room.solids[at], room.solids[at + 1], 0);
      grow(room, room.solids[at + 2], room.solids[at + 3], 0);
    }
    for (let at = 0; at < room.hulls.length; at += 2) if (at % 10 < 8) grow(room, room.hulls[at], room.hulls[at + 1], 0);
    for (const [left, bottom, right, top] of room.grids.map(boxOf)) {
      grow(room, left, bottom, 0);
      grow(room, right, top, 0);
    }
  }
  for (const { track } of timeline.entities) {
    for (let at = 0; at < track.length; at += 4) {
      if (track[at + 1] >= 0) grow(timeline.rooms[track[at + 1]], track[at + 2], track[at + 3], ROOM_MARGIN);
    }
  }
  for (const room of timeline.rooms) if (room.box[0] === Infinity) grow(room, 0, 0, ROOM_MARGIN);
}

/**
 * @param {TileGrid} grid
 * @returns {Box}
 */
function boxOf({ left, top, size, columns, rows }) {
  return [left, top - rows * size, left + columns * size, top];
}

/**
 * @param {Room} room
 * @param {number} x
 * @param {number} y
 * @param {number} margin
 */
function grow({ box }, x, y, margin) {
  box.splice(0, 4, Math.min(box[0], x - margin), Math.min(box[1], y - margin), Math.max(box[2], x + margin), Math.max(box[3], y + margin));
}

/**
 * Gates, relays and the like are in no room, so each is drawn among what it is wired to.
 * @param {Timeline} timeline
 */
function placeLogic(timeline) {
  const neighbours = /** @type {Map<Entity, Entity[]>} */ (new Map());
  for (let at = 0; at < timeline.wires.length; at++) {
    const entity = timeline.entities[timeline.wires[at]];
    if (entity.track.length) continue;
    if (!neighbours.has(entity)) neighbours.set(entity, []);
    neighbours.get(entity)?.push(timeline.entities[timeline.wires[at ^ 1]]);
  }
  const [taken, nextFree] = [new Set(), new Map()];
  /** @type {(entity: Entity, room: number, x: number, y: number) => void} */
  const put = (entity, room, x, y) => {
    const cell = () => `${room} ${Math.round(x / 120)} ${Math.round(y / 120)}`;
    const wanted = cell();
    y = nextFree.get(wanted) ?? y;
    while (taken.has(cell())) y -= 120;
    nextFree.set(wanted, y);
    taken.add(cell());
    Object.assign(entity, { track: [timeline.first, room, x, y], isLogic: true });
    grow(timeline.rooms[room], x, y, ROOM_MARGIN);
  };
  for (const { track } of timeline.entities) taken.add(`${track[1]} ${Math.round(track[2] / 120)} ${Math.round(track[3] / 120)}`);
  for (let round = 0; round < 8; round++) {
    for (const [entity, others] of neighbours) {
      const placed = others.filter(other => other.track.length).map(other => other.track);
      const near = placed.filter(track => track[1] === placed[0][1]);
      const mean = (/** @type {number} */ part) => near.reduce((sum, track) => sum + track[part], 0) / near.length;
      if (!entity.track.length && near.length) put(entity, near[0][1], mean(2), mean(3));
    }
  }
  // What is left has no wire to anything with a place. Each chain of it runs left to right, under the first room.
  const isEverThere = (/** @type {Entity} */ entity) => entity.states.some((string, part) => part % 4 === 1 && timeline.strings[string] !== "gone");
  const targets = /** @type {Map<Entity, Entity[]>} */ (new Map());
  for (let at = 0; at < timeline.wires.length; at += 2) {
    const from = timeline.entities[timeline.wires[at]];
    if (!from.track.length) (targets.get(from) ?? targets.set(from, []).get(from))?.push(timeline.entities[timeline.wires[at + 1]]);
  }
  const [fed, loose] = [new Set([...targets.values()].flat()), timeline.entities.filter(entity => !entity.track.length && isEverThere(entity))];
  const [left, bottom] = timeline.rooms[0].box;
  for (const source of [...loose.filter(entity => !fed.has(entity)), ...loose]) {
    const queue = /** @type {[Entity, number][]} */ ([[source, 0]]);
    for (const [entity, column] of queue) {
      if (entity.track.length) continue;
      put(entity, 0, left + ROOM_MARGIN + column % 24 * 240, bottom - 120 - column % 2 * 50);
      for (const next of targets.get(entity) ?? []) queue.push([next, column + 1]);
    }
  }
}

/**
 * Sets the rooms out in rows, in one atlas.
 * @param {Timeline} timeline
 */
function arrangeRooms(timeline) {
  const size = (/** @type {Room} */ { box }) => [box[2] - box[0] + ROOM_GAP, box[3] - box[1] + ROOM_GAP];
  const width = Math.sqrt(timeline.rooms.reduce((area, room) => area + size(room)[0] * size(room)[1], 0)) * 1.5;
  let [x, top, bottom, right] = [0, 0, 0, 0];
  for (const room of [...timeline.rooms].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }))) {
    const [across, down] = size(room);
    if (x > 0 && x + across > width) [x, top] = [0, bottom];
    room.shift = [x - room.box[0], top - room.box[3]];
    room.atlasBox = /** @type {Box} */ (room.box.map((edge, at) => edge + room.shift[at % 2]));
    [x, bottom, right] = [x + across, Math.min(bottom, top - down), Math.max(right, x + across)];
  }
  timeline.atlasBox = [0, bottom + ROOM_GAP, right - ROOM_GAP, 0];
}
