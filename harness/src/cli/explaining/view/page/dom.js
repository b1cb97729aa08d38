// The page's elements. Text only ever goes into text nodes.

/**
 * @template {keyof Elements} Id
 * @param {Id} id
 */
function byId(id) {
  return /** @type {Elements[Id]} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {(Node | string)[]} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * Has a click or Enter do something. Rows are replaced while it plays, which would lose a click, so it takes the press.
 * @param {HTMLElement} row
 * @param {() => void} choose
 */
function makeChoosable(row, choose) {
  row.tabIndex = 0;
  row.onpointerdown = choose;
  row.onkeydown = event => event.key === "Enter" ? choose() : undefined;
}
