// Ties the maps, the event list and the slider to one tick, which the address follows.

class Viewer {
  tick = 0;
  level = -1;
  isPlaying = false;
  request = 0;
  /** The entity that is ringed, and the difference whose writers are shown, or -1. */
  chosen = -1;
  difference = -1;
  address = new Address();
  camera = { x: 0, y: 0, scale: 1, isFitted: true };

  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.sides = data.sides.map(({ name, isWrong, timelines }) => {
      const canvas = element("canvas");
      const caption = element("figcaption", name, ...isWrong ? [element("em", " departs from a clean run")] : []);
      const figure = element("figure", canvas, caption);
      figure.classList.toggle("wrong", isWrong);
      byId("maps").append(figure);
      const own = timelines.map(timeline => new Timeline(timeline));
      const map = new MapView(canvas, this.camera);
      const controls = new CameraControls(canvas, this.camera, {
        redraw: () => this.draw(),
        click: event => this.choose(this.tick, own[this.level].entities.findIndex(it => it === map.under(event)?.entity)),
        hover: event => { canvas.title = map.under(event)?.title ?? ""; },
      });
      canvas.onkeydown = event => this.pressOnMap(event, controls);
      return { name, timelines: own, map, controls };
    });
    this.timelines = this.sides[0].timelines;
    this.first = this.timelines[0].first;
    this.last = this.timelines[this.timelines.length - 1].last;
    this.chains = new ChainPanel(tick => this.goTo(tick));
    this.list = new EventList(this.timelines, {
      choose: (tick, entity) => this.choose(tick, entity),
      filtered: found => this.drawDensity(found),
    });
    showLegend();
    this.listen();
    this.list.filter();
    const linked = this.address.tick;
    this.goTo(linked ?? data.badTick ?? this.first);
    if (data.differences.length && this.tick === data.badTick) this.chooseDifference(0);
  }

  listen() {
    Object.assign(byId("timeline"), { min: this.first, max: this.last });
    byId("timeline").oninput = () => this.goTo(Number(byId("timeline").value));
    byId("tick").onchange = () => this.goToTyped();
    byId("tick").oninput = () => byId("tick").setCustomValidity("");
    byId("tick").onblur = () => this.goTo(this.tick, false);
    byId("play").onclick = () => this.setPlaying(!this.isPlaying);
    byId("back").onclick = () => this.stepBy(-1);
    byId("forward").onclick = () => this.stepBy(1);
    byId("labels").onchange = () => this.draw();
    byId("room").onchange = byId("fit").onclick = () => this.fit();
    onresize = () => {
      byId("entities").style.minHeight = "";
      if (this.camera.isFitted) this.fit();
      this.drawDensity(this.list.found);
      this.goTo(this.tick);
    };
    onhashchange = () => this.goTo(this.address.tick ?? this.tick);
    onkeydown = event => this.press(event);
    // Some browsers press a button when Space comes up.
    onkeyup = event => event.key !== " " || isForTyping(event.target);
  }

  /**
   * Space and the arrows work wherever the focus is, but for where text is typed. Enter works a control.
   * @param {KeyboardEvent} event
   */
  press(event) {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (isForTyping(target)) {
      const isDone = key === "Escape" || key === "Enter" && (target !== byId("tick") || this.goToTyped());
      if (isDone) byId("events").focus();
      return;
    }
    const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (way) this.stepBy(way * (event.shiftKey ? this.timeline.rate : 1));
    else if (key === " ") this.setPlaying(!this.isPlaying);
    else if (key === "Enter" && target === byId("labels")) byId("labels").click();
    else return;
    event.preventDefault();
  }

  /**
   * @param {KeyboardEvent} event
   * @param {CameraControls} controls
   */
  pressOnMap(event, controls) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (way) this.choose(this.tick, this.timeline.nextPresent(this.chosen, way, this.tick));
    else if (event.key === "Escape") this.choose(this.tick, -1);
    else if (event.key.toLowerCase() === "f") this.fit();
    else if (!controls.press(event.key)) return;
    event.preventDefault();
  }

  get timeline() {
    return this.timelines[this.level];
  }

  /** Says whether the box holds a tick or a time. */
  goToTyped() {
    const box = byId("tick");
    const tick = parseTick(box.value, this.timeline.rate);
    box.setCustomValidity(Number.isNaN(tick) ? "Type a tick, such as 4500, or a time, such as 1:15." : "");
    if (box.reportValidity()) this.goTo(tick);
    return !Number.isNaN(tick);
  }

  /** @param {number} ticks */
  stepBy(ticks) {
    this.setPlaying(false);
    this.goTo(this.tick + ticks);
  }

  /** @param {boolean} isPlaying */
  setPlaying(isPlaying) {
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    if (!isPlaying) return;
    if (this.tick === this.last) this.goTo(this.first);
    let before = /** @type {number | null} */ (null);
    let pendingTicks = 0;
    const advance = (/** @type {number} */ now) => {
      pendingTicks += Math.min(250, now - (before ?? now)) / 1000 * this.timeline.rate * Number(byId("speed").value);
      before = now;
      this.goTo(this.tick + Math.floor(pendingTicks));
      pendingTicks %= 1;
      if (this.tick === this.last) this.setPlaying(false);
      else this.request = requestAnimationFrame(advance);
    };
    this.request = requestAnimationFrame(advance);
  }

  /**
   * Goes to a tick, and rings one of that level's entities and brings it into sight.
   * @param {number} tick
   * @param {number} entity
   */
  choose(tick, entity, difference = -1) {
    this.goTo(tick, false);
    this.chosen = entity;
    this.difference = difference;
    const position = entity < 0 ? null : this.timeline.lastLocationAt(this.timeline.entities[entity], this.tick);
    if (position) this.sides[0].controls.reveal(position.atlas);
    this.draw();
    this.list.draw();
  }

  /** @param {number} at */
  chooseDifference(at) {
    this.choose(this.data.badTick ?? this.tick, this.data.differences[at].entity ?? -1, at);
  }

  /** @param {number} tick */
  goTo(tick, follows = true) {
    this.tick = Math.min(this.last, Math.max(this.first, Math.round(tick) || 0));
    const level = this.timelines.findIndex(timeline => timeline.last >= this.tick);
    if (level !== this.level) {
      this.level = level;
      this.chosen = -1;
      byId("level").textContent = this.timeline.name;
      byId("room").replaceChildren(new Option("All rooms", ""), ...this.timeline.rooms.map((room, at) => new Option(room.id, String(at))));
      this.fit();
    }
    byId("timeline").value = String(this.tick);
    if (document.activeElement !== byId("tick")) {
      byId("tick").value = String(this.tick);
      byId("tick").setCustomValidity("");
    }
    byId("clock").value = [this.tick, this.last].map(ticks => asTime(ticks, this.timeline.rate)).join(" / ");
    this.address.follow(this.tick);
    this.draw();
    this.list.show(this.tick, follows);
  }

  fit() {
    const room = byId("room").value;
    this.sides[0].controls.fit((room ? this.timeline.rooms[Number(room)] : this.timeline).atlasBox);
    this.draw();
  }

  draw() {
    const differing = this.tick === this.data.badTick ? this.data.differences.map(difference => difference.entity ?? -1) : [];
    const rows = [];
    for (const side of this.sides) {
      const timeline = side.timelines[this.level];
      const marks = new Map([[timeline.entities[this.chosen], LIT]]);
      for (const entity of differing) marks.set(timeline.entities[entity], BAD);
      side.map.draw(timeline, this.tick, marks, byId("labels").checked);
      const seated = side === this.sides[0] ? timeline.playersAt(this.tick) : [];
      const listed = timeline.entities.filter(entity => marks.has(entity) || seated.includes(entity));
      rows.push(...listed.slice(0, 40).map(entity => this.describe(timeline, entity, marks.has(entity) ? side.name : "")));
    }
    const entities = byId("entities");
    entities.tBodies[0].replaceChildren(...rows);
    // It only grows, or the list below would jump as inventories change.
    entities.style.minHeight = `${entities.offsetHeight}px`;
    const chosen = this.timeline.entities[this.chosen];
    if (this.difference >= 0) this.chains.show(writersOf(this.data, this.difference));
    else this.chains.show(chosen && !isActor(chosen) ? [lastChangeOf(this.timeline, chosen, this.tick)] : []);
  }

  /**
   * @param {Timeline} timeline
   * @param {Entity} entity
   * @param {string} side
   */
  describe(timeline, entity, side) {
    const position = entity.isLogic ? null : timeline.locationAt(entity, this.tick);
    const place = position ? `${position.room.id}\u00a0${(position.x / 100).toFixed(1)},\u00a0${(position.y / 100).toFixed(1)}` : "";
    const about = inWords(timeline.stateAt(entity, this.tick));
    const row = element("tr", ...[entity.name, place, side ? `on ${side}: ${about}` : about].map(text => element("td", text)));
    row.cells[0].style.color = colourOf(entity, "open");
    return row;
  }

  /**
   * Shows above the slider where the listed events are.
   * @param {number[]} found
   */
  drawDensity(found) {
    const canvas = byId("density");
    const context = contextOf(canvas);
    const bars = Array.from({ length: Math.max(1, canvas.clientWidth >> 1) }, () => 0);
    [canvas.width, canvas.height] = [bars.length * 2, 18];
    const barOf = (/** @type {number} */ tick) => Math.floor((tick - this.first) / Math.max(1, this.last - this.first) * (bars.length - 1));
    for (let at = 0; at < found.length; at += 3) bars[barOf(found[at])]++;
    const most = Math.max(...bars);
    context.fillStyle = "#55688a";
    bars.forEach((count, at) => count && context.fillRect(at * 2, 18, 2, -3 - 15 * count / most));
    context.fillStyle = LIT;
    this.timelines.slice(1).forEach(timeline => context.fillRect(barOf(timeline.first) * 2, 0, 2, 18));
  }
}

/** @param {EventTarget | null} target */
function isForTyping(target) {
  return target === byId("search") || target === byId("tick");
}

const data = /** @type {PageData} */ (JSON.parse(byId("data").textContent ?? ""));
showFindings(data, difference => viewer?.chooseDifference(difference));
const viewer = data.sides[0].timelines.length ? new Viewer(data) : null;
if (!viewer) for (const part of document.querySelectorAll("main, aside, footer, header label, #fit")) part.setAttribute("hidden", "");
