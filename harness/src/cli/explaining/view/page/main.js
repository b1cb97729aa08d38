// Ties the maps, the event list and the slider to one tick. `#tick=N` in the address opens the page there.

const MOST_DIFFERENCES = 500;
const data = JSON.parse(byId("data").textContent);

function showFindings(choose) {
  document.title = byId("title").textContent = data.title;
  byId("findings").hidden = !data.notes.length;
  byId("notes").append(...data.notes.map(note => element("p", note)));
  const table = byId("differences");
  table.hidden = !data.differences.length;
  table.tHead.rows[0].append(...["record", "field", ...data.sides.map(side => side.name)].map(name => element("th", name)));
  for (const { record, field, a, b, entity } of data.differences.slice(0, MOST_DIFFERENCES)) {
    const row = element("tr", ...[record, field, a, b].map(text => element("td", text)));
    row.onclick = () => choose(data.badTick, entity);
    table.tBodies[0].append(row);
  }
  if (data.differences.length > MOST_DIFFERENCES) table.after(element("p", `diff --json lists all ${data.differences.length}.`));
}

class Viewer {
  constructor() {
    this.sides = data.sides.map(({ name, timelines }) => ({ name, timelines: timelines.map(timeline => new Timeline(timeline)) }));
    this.timelines = this.sides[0].timelines;
    [this.first, this.last] = [this.timelines[0].first, this.timelines.at(-1).last];
    this.camera = { x: 0, y: 0, scale: 1 };
    for (const side of this.sides) {
      const canvas = element("canvas");
      canvas.setAttribute("entity", "img");
      byId("maps").append(element("figure", canvas, element("figcaption", side.name)));
      const pick = entity => this.choose(this.tick, side.timelines[this.level].entities.indexOf(entity));
      side.map = new MapView(canvas, this.camera, { redraw: () => this.draw(), pick });
    }
    this.list = new EventList(this.timelines, { choose: (tick, entity) => this.choose(tick, entity), filtered: found => this.drawDensity(found) });
    for (const [state, background] of Object.entries(STATE_COLOURS)) {
      byId("legend").append(element("i"), state);
      Object.assign(byId("legend").lastElementChild.style, { background });
    }
    this.listen();
    this.list.filter();
    this.goToAddress();
  }

  listen() {
    for (const input of [byId("timeline"), byId("tick")]) Object.assign(input, { min: this.first, max: this.last });
    byId("timeline").oninput = byId("tick").onchange = event => this.goTo(Number(event.target.value));
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("back").onclick = () => this.stepBy(-1);
    byId("forward").onclick = () => this.stepBy(1);
    byId("labels").onchange = () => this.draw();
    byId("room").onchange = () => this.fit();
    onresize = () => { byId("entities").style.minHeight = ""; this.fit(); this.list.filter(); };
    onhashchange = () => this.goToAddress();
    onkeydown = event => {
      if (event.target.matches("select, input:not(#timeline)") || event.altKey || event.ctrlKey || event.metaKey) return;
      const way = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (way) this.stepBy(way * (event.shiftKey ? this.timeline.rate : 1));
      else if (event.key === " " && !event.target.matches("button")) this.setPlaying(!this.isPlaying);
      else return;
      event.preventDefault();
    };
  }

  get timeline() {
    return this.timelines[this.level];
  }

  goToAddress() {
    this.goTo(Number(location.hash.match(/tick=(\d+)/)?.[1] ?? data.badTick ?? this.first));
  }

  stepBy(ticks) {
    this.setPlaying(false);
    this.goTo(this.tick + ticks);
  }

  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    if (!isPlaying) return;
    if (this.tick === this.last) this.goTo(this.first);
    let [before, pendingTicks] = [null, 0];
    const advance = now => {
      pendingTicks += Math.min(250, now - (before ?? now)) / 1000 * this.timeline.rate * Number(byId("speed").value);
      before = now;
      this.goTo(this.tick + Math.floor(pendingTicks));
      pendingTicks %= 1;
      if (this.tick === this.last) this.setPlaying(false);
      else this.request = requestAnimationFrame(advance);
    };
    this.request = requestAnimationFrame(advance);
  }

  /** Goes to a tick, and rings one of that level's entities. */
  choose(tick, entity) {
    this.goTo(tick, false);
    this.chosen = entity;
    this.draw();
  }

  goTo(tick, follows = true) {
    this.tick = Math.min(this.last, Math.max(this.first, Math.round(tick) || 0));
    const level = this.timelines.findIndex(timeline => timeline.last >= this.tick);
    if (level !== this.level) {
      Object.assign(this, { level, chosen: null });
      byId("level").textContent = this.timeline.name;
      byId("room").replaceChildren(new Option("All rooms", ""), ...this.timeline.rooms.map((room, at) => new Option(room.id, at)));
      this.fit();
    }
    const clock = ticks => new Date(ticks / this.timeline.rate * 1000).toISOString().slice(ticks >= 3600 * this.timeline.rate ? 11 : 14, 21);
    byId("timeline").value = byId("tick").value = this.tick;
    byId("clock").value = `${clock(this.tick)} / ${clock(this.last)}`;
    this.draw();
    this.list.show(this.tick, follows);
  }

  fit() {
    this.sides[0].map.fit((this.timeline.rooms[byId("room").value] ?? this.timeline).atlasBox);
    this.draw();
  }

  draw() {
    const differing = this.tick === data.badTick ? new Set(data.differences.map(difference => difference.entity)) : [];
    const rows = [];
    for (const side of this.sides) {
      const timeline = side.timelines[this.level];
      const marks = new Map([[timeline.entities[this.chosen], LIT], ...[...differing].map(entity => [timeline.entities[entity], BAD])]);
      side.map.draw(timeline, this.tick, marks, byId("labels").checked);
      const listed = timeline.entities.filter(entity => marks.has(entity) || (entity.kind === "player" && side === this.sides[0]));
      rows.push(...listed.slice(0, 40).map(entity => this.describe(timeline, entity, marks.has(entity) && side.name)));
    }
    const entities = byId("entities");
    entities.tBodies[0].replaceChildren(...rows);
    // It only grows, or the list below would jump as inventories change.
    entities.style.minHeight = `${entities.offsetHeight}px`;
  }

  describe(timeline, entity, side) {
    const [position, { state, detail }] = [timeline.locationAt(entity, this.tick), timeline.stateAt(entity, this.tick)];
    const place = position && !entity.isLogic ? `${position.room.id}\u00a0${(position.x / 100).toFixed(1)},\u00a0${(position.y / 100).toFixed(1)}` : "";
    const about = [state === "alive" ? "" : state, detail].filter(Boolean).join(", ");
    const row = element("tr", ...[entity.name, place, side ? `on ${side}: ${about}` : about].map(text => element("td", text)));
    row.cells[0].style.color = colourOf(entity, "open");
    return row;
  }

  /** Shows above the slider where the listed events are. */
  drawDensity(found) {
    const canvas = byId("density");
    const [context, bars] = [canvas.getContext("2d"), new Array(Math.max(1, canvas.clientWidth >> 1)).fill(0)];
    [canvas.width, canvas.height] = [bars.length * 2, 18];
    const barOf = tick => Math.floor((tick - this.first) / Math.max(1, this.last - this.first) * (bars.length - 1));
    for (let at = 0; at < found.length; at += 3) bars[barOf(found[at])]++;
    const most = Math.max(...bars);
    context.fillStyle = "#55688a";
    bars.forEach((count, at) => count && context.fillRect(at * 2, 18, 2, -3 - 15 * count / most));
    context.fillStyle = LIT;
    this.timelines.slice(1).forEach(timeline => context.fillRect(barOf(timeline.first) * 2, 0, 2, 18));
  }
}

let viewer = null;
showFindings((tick, entity) => viewer?.choose(tick, entity));
if (data.sides[0].timelines.length) viewer = new Viewer();
else for (const part of document.querySelectorAll("main, aside, footer, header label")) part.hidden = true;
