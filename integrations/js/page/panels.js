// The words round the map: the prompt, menus, objectives, the bag, recipes and the log. A level's text is only ever text.

/** @import { Frame, Player, Session } from "./tickwire.js" */
/** @typedef {{ text: string, act?: () => void, isEnabled?: boolean }} Row */

const LOG_LINES = 6;

/** @param {string} id */
export const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Makes a panel's rows again only if they have changed, so that a button is still there when its click ends.
 * @param {string} id
 * @param {Row[]} rows
 */
function fill(id, rows) {
  const panel = element(id);
  const summary = JSON.stringify(rows);
  if (panel.dataset.rows === summary) return;
  panel.dataset.rows = summary;
  panel.replaceChildren();
  for (const { text, act, isEnabled } of rows) {
    const row = Object.assign(document.createElement(act ? "button" : "div"), { textContent: text, onclick: act });
    row.toggleAttribute("disabled", isEnabled === false);
    panel.append(row);
  }
}

export class Panels {
  /** @type {Row[]} */
  #log = [];
  #numbered = 0;
  #session;
  #player;

  /**
   * @param {Session} session
   * @param {bigint} player
   */
  constructor(session, player) {
    this.#session = session;
    this.#player = player;
  }

  /** @param {Frame} frame */
  apply(frame) {
    const own = frame.players.find((it) => it.id === this.#player);
    fill("status", [{ text: this.#status(frame) }]);
    if (!own) return;
    this.#numbered = 0;
    const prompt = own.reason ? `${own.prompt}: ${own.reason}` : own.prompt && `[E] ${own.prompt}`;
    const text = own.progress > 0 ? `${Math.round(100 * own.progress)}%` : own.hasMenu ? "" : prompt;
    fill("prompt", text ? [{ text }] : []);
    fill("choices", this.#number(this.#choices(own)));
    this.#listPossessions();
    this.#addToLog(frame, own);
  }

  /**
   * Gives each row that can be chosen the next digit key.
   * @param {Row[]} rows
   */
  #number(rows) {
    return rows.map((row) => (row.act ? { ...row, text: `[${++this.#numbered}] ${row.text}` } : row));
  }

  /** @param {Frame} frame */
  #status({ stage, tick, players }) {
    if (players.length === 0) return stage;
    const { agreedTick, roundTripSeconds } = this.#session.readStats();
    const state = stage === "paused" ? `hash ${this.#session.hash.slice(0, 16)}` : `ping ${Math.round(1000 * roundTripSeconds)} ms`;
    return `${stage}, ${players.length} in the party, tick ${tick}, in sync to ${agreedTick}, ${state}`;
  }

  /**
   * @param {Player} own
   * @returns {Row[]}
   */
  #choices({ hasMenu, hasDialogue }) {
    const menu = hasMenu ? this.#session.menuOf(this.#player) : null;
    const line = hasDialogue ? this.#session.dialogueOf(this.#player) : null;
    const entries = menu?.entries.map(({ prompt: { label, reason, isEnabled }, price }) => ({
      text: [menu.currency ? `${label} for ${price} ${menu.currencyName}` : label, reason].filter(Boolean).join(": "),
      isEnabled,
    }));
    const rows = (entries ?? line?.replies ?? []).map(({ text, isEnabled }, index) => ({
      text,
      isEnabled,
      act: () => this.#session.choose(this.#player, index),
    }));
    return line ? [{ text: line.text }, ...rows] : rows;
  }

  #listPossessions() {
    const [session, player] = [this.#session, this.#player];
    fill("objectives", session.objectives().map(({ text, isDone }) => ({ text: `${isDone ? "✓" : "○"} ${text}` })));
    const worn = session.equipment(player).map(({ name, place }) => ({ text: `${name}, in ${place}` }));
    const carried = session.inventory(player).map(({ slot, name, count, canEquip, canConsume }) => {
      const verb = canEquip ? "equip" : canConsume ? "consume" : null;
      const text = `${count} ${name}`;
      return verb ? { text: `${text}: ${verb}`, slot, act: () => session[verb](player, slot) } : { text };
    });
    fill("bag", this.#number([...worn, ...carried]));
    const recipes = session.recipes(player).map(({ key, name, inputs, isEnabled, reason }) => ({
      text: `${name} (${inputs.map((it) => `${it.count} ${it.name}`).join(", ")}). ${reason}`,
      isEnabled,
      act: () => session.craft(player, key, 1),
    }));
    fill("recipes", this.#number(recipes));
  }

  /**
   * @param {Frame} frame
   * @param {Player} own
   */
  #addToLog({ events }, own) {
    for (const { name, subject, fields } of events.filter((event) => event.status === "confirmed")) {
      const field = (/** @type {string} */ wanted) => fields.find((it) => it.name.startsWith(wanted))?.text;
      if (name === "emitted") this.#log.push({ text: `${field("name")}: ${field("values") ?? ""}` });
      if (name === "items_gained" && subject === own.actor) {
        const stack = this.#session.inventory(own.id).find(({ item }) => item === field("item"));
        this.#log.push({ text: `You get ${field("count")} ${stack?.name ?? field("item")}.` });
      }
      if (name === "joined" && subject !== own.actor) this.#log.push({ text: "Someone joins the party." });
      if (name === "goal_reached") this.#log.push({ text: "You have won." });
    }
    this.#log = this.#log.slice(-LOG_LINES);
    fill("log", this.#log);
  }
}
