// Turns keys into held controls and commands. They go by place, so that WASD is the same four on any layout.

/** @typedef {import("./tickwire.js").Session} Session */

export class Keyboard {
  /** Whether the player has a seat. Until then there is nothing to give commands to. */
  isPlaying = false;
  /** @type {Set<string>} */
  #held = new Set();
  #session;
  #player;
  #nearestEnemy;

  /**
   * @param {Session} session
   * @param {bigint} player
   * @param {() => number | undefined} nearestEnemy
   */
  constructor(session, player, nearestEnemy) {
    this.#session = session;
    this.#player = player;
    this.#nearestEnemy = nearestEnemy;
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      this.#hold([...this.#held, event.code]);
      if (this.isPlaying && (!event.repeat || event.code === "KeyF")) this.#press(event.code);
    });
    addEventListener("keyup", (event) => this.#hold([...this.#held].filter((code) => code !== event.code)));
    addEventListener("blur", () => this.#hold([]));
  }

  /** @param {string[]} codes */
  #hold(codes) {
    this.#held = new Set(codes);
    const any = (/** @type {string[]} */ ...keys) => Number(keys.some((code) => this.#held.has(code)));
    this.#session.setControls(this.#player, {
      moveX: any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft"),
      moveY: any("KeyW", "ArrowUp") - any("KeyS", "ArrowDown"),
      interact: this.#held.has("KeyE"),
    });
  }

  /** @param {string} code */
  #press(code) {
    const enemy = this.#nearestEnemy();
    if (code === "KeyF" && enemy !== undefined) {
      this.#session.attack(this.#player, enemy);
    } else if (code === "Escape") {
      this.#session.perform(this.#player, "close");
    } else if (code === "KeyP") {
      this.#session.setPaused(!this.#session.readLobby().isPaused);
    } else if (code.startsWith("Digit")) {
      document.querySelectorAll("button")[Number(code.at(-1)) - 1]?.click();
    }
  }
}
