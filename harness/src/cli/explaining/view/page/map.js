// Draws a timeline's rooms on a canvas.

/** @type {Record<string, string>} */
const STATE_COLOURS = { closed: "#7f93ad", open: "#5fd39a", locked: "#e8875b", depleted: "#545e6c", broken: "#b0629b" };
const OTHER_STATE = "#58b7e8";
const PLAYER_COLOURS = ["#6cb6ff", "#ff9ecb", "#b9e769", "#c9a7ff", "#5fe0dc", "#ffb86b", "#f2f2f2", "#d6c38a"];
const [LIT, BAD] = ["#ffc94d", "#ff7a85"];
/** Past this many things in sight, only actors and marked things are named. */
const MOST_LABELS = 400;

/**
 * @param {Entity} entity
 * @param {string} state
 */
function colourOf(entity, state) {
  if (entity.kind === "projectile") return LIT;
  if (entity.kind === "player") return PLAYER_COLOURS[Number(entity.name.slice(1)) % PLAYER_COLOURS.length] ?? PLAYER_COLOURS[0];
  return entity.kind === "enemy" ? "#e05555" : STATE_COLOURS[state] ?? OTHER_STATE;
}

/** @param {ReturnType<Timeline["stateAt"]>} state */
function inWords({ state, detail, isDisabled }) {
  return [state === "alive" ? "" : state, detail, isDisabled ? "disabled" : ""].filter(Boolean).join(", ");
}

function showLegend() {
  for (const [state, background] of Object.entries(STATE_COLOURS)) {
    const swatch = element("i");
    swatch.style.background = background;
    byId("legend").append(swatch, state);
  }
  byId("legend").append(element("b", "\u00d7"), "disabled");
}

class MapView {
  walls = new Walls();
  drawn = /** @type {Drawn[]} */ ([]);
  /** The players among those. */
  players = /** @type {Drawn[]} */ ([]);
  width = 0;
  height = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   */
  constructor(canvas, camera) {
    this.canvas = canvas;
    this.camera = camera;
    this.context = contextOf(canvas);
    canvas.role = "application";
    canvas.tabIndex = 0;
  }

  /** @param {PointerEvent} event */
  under({ offsetX, offsetY }) {
    return this.drawn.findLast(({ x, y, wide, tall }) => Math.abs(x - offsetX) <= wide / 2 + 4 && Math.abs(y - offsetY) <= tall / 2 + 4);
  }

  /** @param {Point} point */
  onScreen([x, y]) {
    const { camera } = this;
    return [(x - camera.x) * camera.scale + this.width / 2, (camera.y - y) * camera.scale + this.height / 2];
  }

  /**
   * `marks` gives a ring's colour by entity.
   * @param {Timeline} timeline
   * @param {number} tick
   * @param {Map<Entity, string>} marks
   * @param {boolean} hasLabels
   */
  draw(timeline, tick, marks, hasLabels) {
    const { canvas, context } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    this.walls.draw(context, timeline, this.camera);
    timeline.rooms.forEach(room => this.drawHulls(room));
    timeline.rooms.forEach(room => this.nameRoom(room));
    this.drawWires(timeline, tick);
    this.drawn = [];
    this.players = [];
    // Platforms go under whatever rides them.
    for (const isPlatform of [true, false]) {
      for (const entity of timeline.entities) if ((entity.kind === "platform") === isPlatform) this.drawEntity(timeline, entity, tick, marks.get(entity));
    }
    this.drawLabels(hasLabels && this.drawn.length <= MOST_LABELS);
  }

  /**
   * Angled walls, and slopes, which brighten toward the top and have an arrow that points up them.
   * @param {Room} room
   */
  drawHulls({ hulls, shift }) {
    const { context } = this;
    for (let at = 0; at < hulls.length; at += 10) {
      const corners = [0, 2, 4, 6].map(part => this.onScreen([hulls[at + part] + shift[0], hulls[at + part + 1] + shift[1]]));
      const isBeyond = (/** @type {number} */ axis, /** @type {number} */ size) => corners.every(it => it[axis] < 0) || corners.every(it => it[axis] > size);
      if (isBeyond(0, this.width) || isBeyond(1, this.height)) continue;
      const [low, high] = [hulls[at + 8], hulls[at + 9]];
      const [a, b, c, d] = corners;
      const paint = context.createLinearGradient(b[0], b[1], c[0], c[1]);
      paint.addColorStop(0, `rgb(${low < high || high < HIGH ? LOW_WALL : HIGH_WALL})`);
      paint.addColorStop(1, `rgb(${low < high || high >= HIGH ? HIGH_WALL : LOW_WALL})`);
      Object.assign(context, { fillStyle: paint, strokeStyle: paint, lineWidth: 1 });
      context.beginPath();
      corners.forEach(([x, y]) => context.lineTo(x, y));
      context.closePath();
      context.fill();
      context.stroke();
      if (low === high) continue;
      const point = (/** @type {number} */ across, /** @type {number} */ up) => [0, 1].map(axis => a[axis] + (b[axis] - a[axis]) * across + (d[axis] - a[axis]) * up);
      context.beginPath();
      [point(0.3, 0.42), point(0.5, 0.58), point(0.7, 0.42)].forEach(([x, y]) => context.lineTo(x, y));
      context.strokeStyle = "#8b9ab0";
      context.stroke();
    }
  }

  /** @param {Room} room */
  nameRoom({ id, atlasBox }) {
    const { context } = this;
    const [x, y] = this.onScreen([atlasBox[0], atlasBox[3]]);
    Object.assign(context, { fillStyle: "#aab6c6", font: "600 12px system-ui, sans-serif", textAlign: "left" });
    context.fillText(id, x, y - 5, Math.max(20, (atlasBox[2] - atlasBox[0]) * this.camera.scale));
  }

  /**
   * @param {Timeline} timeline
   * @param {number} tick
   */
  drawWires(timeline, tick) {
    const { context } = this;
    // A prop that has been taken away still has its wires.
    const line = (/** @type {Entity} */ from, /** @type {Entity} */ to) => {
      const ends = [from, to].flatMap(end => timeline.lastLocationAt(end, tick) ?? []).map(({ atlas }) => this.onScreen(atlas));
      if (ends.length < 2) return null;
      context.moveTo(ends[0][0], ends[0][1]);
      context.lineTo(ends[1][0], ends[1][1]);
      const [dx, dy] = [0, 1].map(axis => ends[1][axis] - ends[0][axis]);
      const [x, y, arrowhead] = [ends[0][0] + dx * 0.6, ends[0][1] + dy * 0.6, 3 / Math.max(3, Math.hypot(dx, dy))];
      context.moveTo(x - (2 * dx + dy) * arrowhead, y - (2 * dy - dx) * arrowhead);
      context.lineTo(x, y);
      context.lineTo(x - (2 * dx - dy) * arrowhead, y - (2 * dy + dx) * arrowhead);
      return ends;
    };
    context.beginPath();
    for (let at = 0; at < timeline.wires.length; at += 2) line(timeline.entities[timeline.wires[at]], timeline.entities[timeline.wires[at + 1]]);
    Object.assign(context, { strokeStyle: "#3d4f68", lineWidth: 1 });
    context.stroke();
    const lit = [];
    for (const { from, to, share, opacity } of timeline.activeSignals(tick, Math.ceil(timeline.rate * 0.75))) {
      context.beginPath();
      const [a, b] = line(from, to) ?? [];
      if (!a) continue;
      Object.assign(context, { strokeStyle: LIT, fillStyle: LIT, lineWidth: 2, globalAlpha: opacity });
      context.stroke();
      context.beginPath();
      context.arc(a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, 4, 0, 7);
      context.fill();
      lit.push(`${from.name} to ${to.name}`);
    }
    context.globalAlpha = 1;
    this.canvas.setAttribute("aria-label", `Map. Lit wires: ${lit.slice(0, 20).join(", ") || "none"}.`);
  }

  /**
   * A place near a point where a player covers no other.
   * @param {number[]} point
   * @param {number} wide
   */
  besideOthers([x, y], wide) {
    for (let turn = 0; ; turn++) {
      const [angle, distance] = [turn * 2.4, Math.sqrt(turn) * wide * 0.8];
      const place = [x + Math.cos(angle) * distance, y + Math.sin(angle) * distance];
      if (this.players.every(other => Math.hypot(other.x - place[0], other.y - place[1]) >= wide * 0.6)) return place;
    }
  }

  /**
   * @param {Timeline} timeline
   * @param {Entity} entity
   * @param {number} tick
   * @param {string | undefined} mark
   */
  drawEntity(timeline, entity, tick, mark) {
    const position = mark ? timeline.lastLocationAt(entity, tick) : timeline.locationAt(entity, tick);
    if (!position) return;
    const { context } = this;
    const [wide, tall] = entity.size.map(side => Math.max(entity.isLogic ? 10 : isActor(entity) ? 9 : 5, side * this.camera.scale));
    const point = this.onScreen(position.atlas);
    const [x, y] = entity.kind === "player" ? this.besideOthers(point, wide) : point;
    if (x < -wide || y < -tall || x > this.width + wide || y > this.height + tall) return;
    const now = timeline.stateAt(entity, tick);
    const { state } = now;
    if (state === "gone" && !mark) return;
    context.fillStyle = context.strokeStyle = colourOf(entity, state);
    context.lineWidth = 1.5;
    context.beginPath();
    if (isActor(entity)) context.ellipse(x, y, wide / 2, tall / 2, 0, 0, 7);
    else if (entity.isLogic) [[0, -7], [7, 0], [0, 7], [-7, 0], [0, -7]].forEach(([dx, dy]) => context.lineTo(x + dx, y + dy));
    else context.rect(x - wide / 2, y - tall / 2, wide, tall);
    const isHollow = state === "dead" || state === "gone" || ["plate", "platform"].includes(entity.kind) || (entity.kind === "door" && state === "open");
    if (isHollow) context.stroke();
    else context.fill();
    if (now.isDisabled) this.crossOut(x, y, Math.min(wide, tall, 16) / 2);
    if (mark) {
      context.beginPath();
      context.arc(x, y, Math.max(wide, tall) / 2 + 8, 0, 7);
      Object.assign(context, { strokeStyle: mark, lineWidth: 2.5 });
      context.stroke();
    }
    const reach = mark ? Math.max(wide, tall) / 2 + 9 : tall / 2;
    const colour = mark ?? (entity.kind === "player" ? colourOf(entity, state) : undefined);
    const drawn = { entity, x, y, wide, tall, reach, colour, title: `${entity.name} (${entity.kind}): ${inWords(now)}` };
    this.drawn.push(drawn);
    if (entity.kind === "player") this.players.push(drawn);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} half
   */
  crossOut(x, y, half) {
    const { context } = this;
    context.beginPath();
    for (const way of [half, -half]) {
      context.moveTo(x - way, y - half);
      context.lineTo(x + way, y + half);
    }
    context.strokeStyle = "#dce3ec";
    context.stroke();
  }

  /**
   * Players and marked things first. A name that would cover another is left out.
   * @param {boolean} hasAll
   */
  drawLabels(hasAll) {
    const { context } = this;
    const boxes = /** @type {{ x: number, y: number, half: number }[]} */ ([]);
    Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center" });
    const order = [...this.drawn.filter(it => it.colour), ...this.drawn.filter(it => hasAll && !it.colour)];
    for (const { entity, x, y, reach, colour } of order) {
      const half = context.measureText(entity.name).width / 2 + 2;
      const isFree = (/** @type {number} */ at) => boxes.every(box => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - at) > 11);
      // Players who stand together are all named, one above another.
      const places = Array.from({ length: entity.kind === "player" ? 8 : 1 }, (_, row) => [y - reach - 4 - row * 12, y + reach + 12 + row * 12]);
      const at = places.flat().find(isFree);
      if (at === undefined) continue;
      boxes.push({ x, y: at, half });
      context.fillStyle = colour || "#9aa7b8";
      context.fillText(entity.name, x, at);
    }
  }
}
