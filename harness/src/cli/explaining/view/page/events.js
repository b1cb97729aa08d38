// The event list. Only the rows in sight exist, so its length does not matter.

const ROW_HEIGHT = 20;
/** Browsers cannot scroll anything much taller. */
const TALLEST = 8e6;
/** What a player is looking at changes all the time, so these are shown only when asked for. */
const DETECTOR_EVENTS = new Set(["candidate_entered", "candidate_exited", "target_found", "target_lost", "highlight"]);

const byId = id => document.getElementById(id);

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

class EventList {
  constructor(timelines, { choose, filtered }) {
    Object.assign(this, { timelines, filtered, box: byId("events"), tick: 0 });
    const kinds = new Set();
    for (const { events, strings } of timelines) for (let at = 1; at < events.length; at += 5) kinds.add(strings[events[at]]);
    byId("kind").append(new Option("Main events", ""), new Option("All events", "*"), ...[...kinds].sort().map(kind => new Option(kind)));
    byId("search").oninput = byId("kind").onchange = () => this.filter();
    this.box.onscroll = () => this.draw();
    // Rows are replaced while it plays, which would lose a click.
    byId("rows").onpointerdown = event => {
      const row = Number(event.target.closest("[data-row]")?.dataset.row ?? -1) * 3;
      if (row < 0) return;
      const [tick, timeline, at] = this.found.slice(row, row + 3);
      choose(tick, timelines[timeline].events[at + 4]);
    };
  }

  /** Keeps the events that have every word of the search, in their text, their kind or who began them. */
  filter() {
    const [terms, kind] = [byId("search").value.toLowerCase().split(/\s+/).filter(Boolean), byId("kind").value];
    /** Each one's tick, timeline, and place there. */
    this.found = [];
    this.timelines.forEach(({ events, strings }, timeline) => {
      const passes = strings.map(string => kind === "*" || (kind ? string === kind : !DETECTOR_EVENTS.has(string)));
      const tests = terms.map(term => strings.map(string => string.toLowerCase().includes(term)));
      for (let at = 0; at < events.length; at += 5) {
        const isMatch = passes[events[at + 1]] && tests.every(has => has[events[at + 1]] || has[events[at + 2]] || has[events[at + 3]]);
        if (isMatch) this.found.push(events[at], timeline, at);
      }
    });
    this.count = this.found.length / 3;
    byId("matches").value = this.count.toLocaleString("en");
    byId("extent").style.height = `${Math.min(TALLEST, this.count * ROW_HEIGHT)}px`;
    this.filtered(this.found);
    this.show(this.tick, true);
  }

  /** How many rows fit, how many do not, and how far the list scrolls. */
  measure() {
    const fitting = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    return { fitting, hidden: Math.max(0, this.count - fitting), travel: Math.max(1, this.box.scrollHeight - this.box.clientHeight) };
  }

  show(tick, follows) {
    this.tick = tick;
    const { fitting, hidden, travel } = this.measure();
    if (follows && hidden) this.box.scrollTop = (countUpTo(this.found, 3, tick) - Math.ceil(fitting * 0.6)) / hidden * travel;
    this.draw();
  }

  draw() {
    const { fitting, hidden, travel } = this.measure();
    const first = Math.min(hidden, Math.round(this.box.scrollTop / travel * hidden));
    const rows = [];
    for (let row = first; row < Math.min(this.count, first + fitting); row++) {
      const [tick, timeline, at] = this.found.slice(row * 3, row * 3 + 3);
      const [kind, text, by] = this.timelines[timeline].events.slice(at + 1, at + 4).map(string => this.timelines[timeline].strings[string]);
      const line = element("div", element("span", tick), " ", text);
      line.dataset.row = row;
      line.className = tick === this.tick ? "now" : tick > this.tick ? "later" : "";
      line.title = `${text}\n${kind}${by && `, begun by ${by}`}`;
      rows.push(line);
    }
    byId("rows").replaceChildren(...rows);
  }
}
