// Draws a timeline's rooms on a canvas. The maps of a report's two sides share one camera.

const STATE_COLOURS = { closed: "#7f93ad", open: "#5fd39a", locked: "#e8875b", depleted: "#545e6c", broken: "#b0629b", disabled: "#3b4452" };
const OTHER_STATE = "#58b7e8";
const PLAYER_COLOURS = ["#6cb6ff", "#ff9ecb", "#b9e769", "#c9a7ff", "#5fe0dc", "#ffb86b", "#f2f2f2", "#d6c38a"];
const [LIT, BAD] = ["#ffc94d", "#ff7a85"];
/** Past this many things in sight, only actors and marked things are named. */
const MOST_LABELS = 400;

function colourOf(entity, state) {
  if (entity.kind === "player") return PLAYER_COLOURS[Number(entity.name.slice(1)) % PLAYER_COLOURS.length] ?? PLAYER_COLOURS[0];
  return entity.kind === "enemy" ? "#e05555" : STATE_COLOURS[state] ?? OTHER_STATE;
}

class MapView {
  /** `camera` is a centre on the atlas and pixels to a centimetre. */
  constructor(canvas, camera, { redraw, pick }) {
    Object.assign(this, { canvas, camera, context: canvas.getContext("2d"), walls: new Walls(), drawn: [] });
    let travelled = null;
    canvas.onpointerdown = event => { travelled = 0; canvas.setPointerCapture(event.pointerId); };
    canvas.onpointerup = event => { if (travelled < 4) pick(this.under(event)?.entity); travelled = null; };
    canvas.onpointermove = event => {
      if (travelled === null) return void (canvas.title = this.under(event)?.title ?? "");
      travelled += Math.hypot(event.movementX, event.movementY);
      camera.x -= event.movementX / camera.scale;
      camera.y += event.movementY / camera.scale;
      redraw();
    };
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      const [across, up] = [event.offsetX - canvas.clientWidth / 2, canvas.clientHeight / 2 - event.offsetY];
      const scale = Math.min(4, Math.max(1e-5, camera.scale * (event.deltaY < 0 ? 1.2 : 1 / 1.2)));
      const change = 1 / camera.scale - 1 / scale;
      Object.assign(camera, { x: camera.x + across * change, y: camera.y + up * change, scale });
      redraw();
    }, { passive: false });
  }

  under({ offsetX, offsetY }) {
    return this.drawn.findLast(({ x, y, wide, tall }) => Math.abs(x - offsetX) <= wide / 2 + 4 && Math.abs(y - offsetY) <= tall / 2 + 4);
  }

  fit([left, bottom, right, top]) {
    const scale = Math.min((this.canvas.clientWidth - 40) / (right - left), (this.canvas.clientHeight - 70) / (top - bottom), 0.8);
    Object.assign(this.camera, { x: (left + right) / 2, y: (bottom + top) / 2, scale: Math.max(scale, 1e-5) });
  }

  onScreen([x, y]) {
    const { camera } = this;
    return [(x - camera.x) * camera.scale + this.width / 2, (camera.y - y) * camera.scale + this.height / 2];
  }

  /** `marks` gives a ring's colour by entity. */
  draw(timeline, tick, marks, hasLabels) {
    const { canvas, context } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    this.walls.draw(context, timeline, this.camera);
    timeline.rooms.forEach(room => this.nameRoom(room));
    this.drawWires(timeline, tick);
    this.drawn = [];
    for (const entity of timeline.entities) this.drawEntity(timeline, entity, tick, marks.get(entity));
    this.drawLabels(hasLabels && this.drawn.length <= MOST_LABELS);
  }

  nameRoom({ id, atlasBox }) {
    const { context } = this;
    const [x, y] = this.onScreen([atlasBox[0], atlasBox[3]]);
    Object.assign(context, { fillStyle: "#aab6c6", font: "600 12px system-ui, sans-serif", textAlign: "left" });
    context.fillText(id, x, y - 5, Math.max(20, (atlasBox[2] - atlasBox[0]) * this.camera.scale));
  }

  drawWires(timeline, tick) {
    const { context } = this;
    // A prop that has been taken away still has its wires.
    const end = entity => timeline.locationAt(entity, tick) ?? timeline.locationAt(entity, entity.track[0]);
    const line = (from, to) => {
      const ends = [end(from), end(to)].map(position => position && this.onScreen(position.atlas));
      if (!ends[0] || !ends[1]) return null;
      context.moveTo(...ends[0]);
      context.lineTo(...ends[1]);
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
    this.lit = [];
    for (const { from, to, share, opacity } of timeline.activeSignals(tick, Math.ceil(timeline.rate * 0.75))) {
      context.beginPath();
      const [a, b] = line(from, to) ?? [];
      if (!a) continue;
      Object.assign(context, { strokeStyle: LIT, fillStyle: LIT, lineWidth: 2, globalAlpha: opacity });
      context.stroke();
      context.beginPath();
      context.arc(a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, 4, 0, 7);
      context.fill();
      this.lit.push(`${from.name} to ${to.name}`);
    }
    context.globalAlpha = 1;
    this.canvas.setAttribute("aria-label", `Map. Lit wires: ${this.lit.slice(0, 20).join(", ") || "none"}.`);
  }

  drawEntity(timeline, entity, tick, mark) {
    const position = timeline.locationAt(entity, tick) ?? (mark && timeline.locationAt(entity, entity.track[0]));
    if (!position) return;
    const { context } = this;
    const [x, y] = this.onScreen(position.atlas);
    const isActor = entity.kind === "player" || entity.kind === "enemy";
    const [wide, tall] = entity.size.map(side => Math.max(entity.isLogic ? 10 : isActor ? 9 : 5, side * this.camera.scale));
    if (x < -wide || y < -tall || x > this.width + wide || y > this.height + tall) return;
    const { state, detail } = timeline.stateAt(entity, tick);
    if (state === "gone" && !mark) return;
    context.fillStyle = context.strokeStyle = colourOf(entity, state);
    context.lineWidth = 1.5;
    context.beginPath();
    if (isActor) context.arc(x, y, wide / 2, 0, 7);
    else if (entity.isLogic) [[0, -7], [7, 0], [0, 7], [-7, 0], [0, -7]].forEach(([dx, dy]) => context.lineTo(x + dx, y + dy));
    else context.rect(x - wide / 2, y - tall / 2, wide, tall);
    const isHollow = state === "dead" || state === "gone" || entity.kind === "plate" || (entity.kind === "door" && state === "open");
    if (isHollow) context.stroke();
    else context.fill();
    if (mark) {
      context.beginPath();
      context.arc(x, y, Math.max(wide, tall) / 2 + 8, 0, 7);
      Object.assign(context, { strokeStyle: mark, lineWidth: 2.5 });
      context.stroke();
    }
    const reach = mark ? Math.max(wide, tall) / 2 + 9 : tall / 2;
    const colour = mark ?? (entity.kind === "player" && colourOf(entity, state));
    this.drawn.push({ entity, x, y, wide, tall, reach, colour, title: `${entity.name} (${entity.kind}): ${state} ${detail}` });
  }

  /** Players and marked things first. A name that would cover another is left out. */
  drawLabels(hasAll) {
    const { context } = this;
    const boxes = [];
    Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "center" });
    const order = [...this.drawn.filter(it => it.colour), ...this.drawn.filter(it => hasAll && !it.colour)];
    for (const { entity, x, y, reach, colour } of order) {
      const half = context.measureText(entity.name).width / 2 + 2;
      const isFree = at => boxes.every(box => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - at) > 11);
      const at = [y - reach - 4, y + reach + 12].find(isFree);
      if (at === undefined) continue;
      boxes.push({ x, y: at, half });
      context.fillStyle = colour || "#9aa7b8";
      context.fillText(entity.name, x, at);
    }
  }
}
