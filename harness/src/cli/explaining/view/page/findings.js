// What `diff` and `why` would say: a report's differences, and chains of causes.

const MOST_DIFFERENCES = 500;

/**
 * @param {PageData} data
 * @param {(difference: number) => void} choose
 */
function showFindings(data, choose) {
  document.title = byId("title").textContent = data.title;
  byId("findings").hidden = !data.notes.length;
  byId("notes").append(...data.notes.map(note => element("p", note)));
  const table = byId("differences");
  table.hidden = !data.differences.length;
  table.rows[0].append(...["record", "field", ...data.sides.map(side => side.name)].map(name => element("th", name)));
  data.differences.slice(0, MOST_DIFFERENCES).forEach(({ record, field, a, b }, at) => {
    const row = element("tr", ...[record, field, a, b].map(text => element("td", text)));
    data.sides.forEach((side, number) => row.cells[2 + number].classList.toggle("wrong", side.isWrong));
    makeChoosable(row, () => choose(at));
    table.tBodies[0].append(row);
  });
  if (data.differences.length > MOST_DIFFERENCES) table.after(element("p", `diff --json lists all ${data.differences.length}.`));
}

/** @typedef {{ heading: string, steps: Step[] }} Chain */

/**
 * @param {PageData} data
 * @param {number} difference
 * @returns {Chain[]}
 */
function writersOf(data, difference) {
  const { record, field } = data.differences[difference];
  const what = field === "*" ? record : `${record} ${field}`;
  return data.writers.filter(writer => writer.differences.includes(difference)).map(({ run, chain, since }) => ({
    heading: chain.length ? `In ${run}, this last wrote ${what}:` : `In ${run}, nothing has written ${what} since tick ${since}.`,
    steps: chain,
  }));
}

/**
 * @param {Timeline} timeline
 * @param {Entity} prop
 * @param {number} tick
 * @returns {Chain}
 */
function lastChangeOf(timeline, prop, tick) {
  const chain = timeline.chainAt(prop, tick);
  if (!chain) return { heading: `${prop.name} has not changed since tick ${timeline.first}.`, steps: [] };
  const more = chain.isWhole ? "" : ` (the command why, with --tick ${chain.tick}, has more)`;
  return { heading: `${prop.name} last changed on tick ${chain.tick}, because${more}:`, steps: chain.steps };
}

class ChainPanel {
  shown = "";

  /** @param {(tick: number) => void} goTo */
  constructor(goTo) {
    this.goTo = goTo;
  }

  /** @param {Chain[]} chains */
  show(chains) {
    // Rows that stay keep the focus and the scroll.
    const key = chains.map(chain => chain.heading).join();
    if (key === this.shown) return;
    this.shown = key;
    byId("chain").hidden = !chains.length;
    byId("chain").replaceChildren(...chains.flatMap(({ heading, steps }) => [element("p", heading), ...steps.map(step => this.row(step))]));
  }

  /** @param {Step} step */
  row({ tick, text, effects }) {
    const row = element("div", element("span", String(tick)), element("div", text, element("small", effects && ` so ${effects}`)));
    makeChoosable(row, () => this.goTo(tick));
    return row;
  }
}
