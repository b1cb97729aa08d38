// The event list. Only the rows in sight exist, so its length does not matter.

const LINE_HEIGHT = 20;
/** In a list narrower than this, a row has two lines. */
const WIDE = 400;
/** Browsers cannot scroll anything much taller. */
const TALLEST = 8e6;
/** What a player is looking at changes all the time, so these are shown only when asked for. */
const DETECTOR_EVENTS = new Set(["candidate_entered", "candidate_exited", "target_found", "target_lost", "highlight"]);

/**
 * A word of the search. Its last number is a whole one, and a seat is a whole word, so `p1` is not in `p10` or `lamp1`.
 * @param {string} term
 */
function patternFor(term) {
  const plain = term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`${/^p\d+$/i.test(term) ? "(?<![\\w.])" : ""}${plain}${/\d$/.test(term) ? "(?!\\d)" : ""}`, "i");
}

class EventList {
  box = byId("events");
  tick = 0;
  /** Each listed event's tick, timeline, and place there. */
  found = /** @type {number[]} */ ([]);
  /** The row that was last chosen, or -1. */
  selected = -1;

  /**
   * @param {Timeline[]} timelines
   * @param {{ choose: (tick: number, entity: number) => void, filtered: (found: number[]) => void }} listeners
   */
  constructor(timelines, listeners) {
    this.timelines = timelines;
    this.listeners = listeners;
    const kinds = /** @type {Set<string>} */ (new Set());
    for (const { events, strings } of timelines) for (let at = 1; at < events.length; at += 5) kinds.add(strings[events[at]]);
    byId("kind").append(new Option("Main events", ""), new Option("All events", "*"), ...[...kinds].sort().map(kind => new Option(kind)));
    byId("search").oninput = byId("kind").onchange = () => this.filter();
    this.box.onscroll = () => this.draw();
    this.box.onkeydown = event => this.press(event);
    // Rows are replaced while it plays, which would lose a click.
    byId("rows").onpointerdown = ({ target }) => {
      const row = target instanceof Element ? target.closest("[data-row]") : null;
      if (row) this.select(Number(row.getAttribute("data-row")));
    };
  }

  get count() {
    return this.found.length / 3;
  }

  get rowHeight() {
    return this.box.offsetWidth < WIDE ? 2 * LINE_HEIGHT : LINE_HEIGHT;
  }

  /** Keeps the events that have every word of the search, in their text, their kind or who began them. */
  filter() {
    const terms = byId("search").value.split(/\s+/).filter(Boolean).map(patternFor);
    const kind = byId("kind").value;
    this.found = [];
    this.selected = -1;
    this.timelines.forEach(({ events, strings }, timeline) => {
      const passes = strings.map(string => kind === "*" || (kind ? string === kind : !DETECTOR_EVENTS.has(string)));
      const tests = terms.map(term => strings.map(string => term.test(string)));
      for (let at = 0; at < events.length; at += 5) {
        const isMatch = passes[events[at + 1]] && tests.every(has => has[events[at + 1]] || has[events[at + 2]] || has[events[at + 3]]);
        if (isMatch) this.found.push(events[at], timeline, at);
      }
    });
    byId("matches").value = this.count.toLocaleString("en");
    this.listeners.filtered(this.found);
    this.show(this.tick, true);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // From a tick that was reached in another way, Down is the next event and Up the last.
    const isOnRow = this.found[this.selected * 3] === this.tick;
    const next = isOnRow ? this.selected + 1 : countUpTo(this.found, 3, this.tick);
    const previous = isOnRow ? this.selected - 1 : next - 1;
    const page = this.measure().fitting;
    const row = { ArrowDown: next, ArrowUp: previous, PageDown: previous + page, PageUp: next - page, Home: 0, End: Infinity }[event.key];
    if (row === undefined || !this.count) return;
    event.preventDefault();
    this.select(Math.max(0, Math.min(this.count - 1, row)));
  }

  /** @param {number} row */
  select(row) {
    this.selected = row;
    const [tick, timeline, at] = this.found.slice(row * 3, row * 3 + 3);
    this.listeners.choose(tick, this.timelines[timeline].events[at + 4]);
    const { first, fitting } = this.measure();
    if (row < first || row >= first + fitting) this.scrollTo(row < first ? row : row - fitting + 1);
  }

  /** How many rows fit, how many do not, how far the list scrolls, and the first row in sight. */
  measure() {
    const fitting = Math.max(1, Math.floor(this.box.clientHeight / this.rowHeight));
    const hidden = Math.max(0, this.count - fitting);
    const travel = Math.max(1, this.box.scrollHeight - this.box.clientHeight);
    return { fitting, hidden, travel, first: Math.min(hidden, Math.round(this.box.scrollTop / travel * hidden)) };
  }

  /** @param {number} first */
  scrollTo(first) {
    const { hidden, travel } = this.measure();
    if (hidden) this.box.scrollTop = first / hidden * travel;
    this.draw();
  }

  /**
   * @param {number} tick
   * @param {boolean} follows
   */
  show(tick, follows) {
    this.tick = tick;
    this.box.classList.toggle("narrow", this.rowHeight > LINE_HEIGHT);
    byId("extent").style.height = `${Math.min(TALLEST, this.count * this.rowHeight)}px`;
    if (follows) this.scrollTo(countUpTo(this.found, 3, tick) - Math.ceil(this.measure().fitting * 0.6));
    else this.draw();
  }

  draw() {
    const { first, fitting } = this.measure();
    const rows = Array.from({ length: Math.min(this.count - first, fitting) }, (_, below) => this.row(first + below));
    byId("rows").replaceChildren(...rows);
    this.box.setAttribute("aria-activedescendant", `event${this.selected}`);
  }

  /** @param {number} row */
  row(row) {
    const [tick, timeline, at] = this.found.slice(row * 3, row * 3 + 3);
    const { events, strings } = this.timelines[timeline];
    const [kind, text, by] = events.slice(at + 1, at + 4).map(string => strings[string]);
    // Whatever else is cut short, a refusal's reason is not.
    const reasonAt = kind === "refused" ? text.lastIndexOf(" refused, ") : text.length;
    const reason = text.slice(reasonAt);
    const words = element("p", element("b", text.slice(0, reasonAt)), ...reason ? [element("em", reason)] : []);
    const line = element("div", element("span", String(tick)), " ", words);
    line.id = `event${row}`;
    line.dataset.row = String(row);
    line.role = "option";
    line.ariaSelected = String(row === this.selected && tick === this.tick);
    line.className = tick === this.tick ? "now" : tick > this.tick ? "later" : "";
    line.title = `${text}\n${kind}${by && `, begun by ${by}`}`;
    return line;
  }
}
