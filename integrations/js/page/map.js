// Keeps what the frames have said of each thing, and draws the player's room from above.

/** @import { Frame, Look, Room, Session, Thing, ThingPose } from "./tickwire.js" */
/** @typedef {{ thing: Thing, look: Look, pose: ThingPose }} Sprite */

const PIXELS_A_METRE = 52;
/** @type {Record<string, string>} */
const COLOURS = {
  player: "#8fc7ff",
  enemy: "#ff7a70",
  portal: "#b592ff",
  plate: "#a3583e",
  pickup: "#ffd866",
  pile: "#ffd866",
  projectile: "#9ff2ee",
};

export class RoomMap {
  /** @type {Map<number, Sprite>} */
  #sprites = new Map();
  /** @type {Room[]} */
  #rooms = [];
  /** @type {Sprite | undefined} */
  #own;
  #target = 0;
  #pen;
  #session;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Session} session
   */
  constructor(canvas, session) {
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#session = session;
  }

  /**
   * @param {Frame} frame
   * @param {bigint} player
   */
  apply(frame, player) {
    if (frame.notices.some((notice) => notice.kind === "newWorld")) {
      const level = this.#session.currentLevel();
      this.#rooms = level.rooms();
      level.dispose();
    }
    for (const id of frame.gone) this.#sprites.delete(id);
    // Its look and its pose are in the lists that follow.
    for (const thing of frame.appeared) this.#sprites.set(thing.id, /** @type {Sprite} */ ({ thing }));
    for (const look of frame.looks) Object.assign(this.#sprites.get(look.id) ?? {}, { look });
    for (const pose of frame.poses) Object.assign(this.#sprites.get(pose.id) ?? {}, { pose });
    const own = frame.players.find((it) => it.id === player);
    this.#own = own && this.#sprites.get(own.actor);
    this.#target = own?.target ?? 0;
  }

  #inRoom() {
    return [...this.#sprites.values()].filter(({ pose }) => pose.room === this.#own?.pose.room);
  }

  nearestEnemy() {
    const { x, y } = this.#own?.pose.position ?? { x: 0, y: 0 };
    const distance = (/** @type {Sprite} */ { pose }) => Math.hypot(pose.position.x - x, pose.position.y - y);
    const enemies = this.#inRoom().filter(({ thing }) => thing.kind === "enemy");
    return enemies.sort((a, b) => distance(a) - distance(b))[0]?.thing.id;
  }

  draw() {
    const pen = this.#pen;
    const { canvas } = pen;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    if (!this.#own) return;
    const { room, position } = this.#own.pose;
    const scale = PIXELS_A_METRE * devicePixelRatio;
    pen.setTransform(scale, 0, 0, -scale, canvas.width / 2 - scale * position.x, canvas.height / 2 + scale * position.y);
    pen.fillStyle = "#4a4658";
    pen.beginPath();
    for (const { corners } of this.#rooms[room].solids) {
      pen.moveTo(corners[3].x, corners[3].y);
      for (const { x, y } of corners) pen.lineTo(x, y);
    }
    pen.fill();
    const isActor = (/** @type {Sprite} */ { thing }) => Number(["player", "enemy"].includes(thing.kind));
    const area = (/** @type {Sprite} */ { thing }) => thing.size.x * thing.size.y;
    for (const sprite of this.#inRoom().sort((a, b) => isActor(a) - isActor(b) || area(b) - area(a))) {
      pen.save();
      pen.translate(sprite.pose.position.x, sprite.pose.position.y);
      if (isActor(sprite)) this.#drawActor(sprite);
      else this.#drawProp(sprite);
      pen.restore();
    }
  }

  /** @param {Sprite} sprite */
  #drawActor(sprite) {
    const pen = this.#pen;
    const { thing, look, pose } = sprite;
    const radius = thing.size.x / 2;
    const facing = (pose.facingDegrees * Math.PI) / 180;
    pen.globalAlpha = look.state === "dead" ? 0.3 : 1;
    pen.fillStyle = sprite === this.#own ? "#ffffff" : COLOURS[thing.kind];
    pen.beginPath();
    pen.arc(0, 0, radius, facing + 0.8, facing - 0.8);
    pen.lineTo(1.5 * radius * Math.cos(facing), 1.5 * radius * Math.sin(facing));
    pen.fill();
    pen.fillStyle = "#7ddc8a";
    pen.fillRect(-0.4, radius + 0.2, (0.8 * look.health) / look.maxHealth, 0.08);
  }

  /** @param {Sprite} sprite */
  #drawProp({ thing, look }) {
    const pen = this.#pen;
    if (look.state === "depleted" && thing.kind === "pickup") return;
    const [width, depth] = [thing.size.x, thing.size.y].map((metres) => Math.max(metres, 0.35));
    pen.globalAlpha = look.isEnabled && look.state !== "depleted" ? 0.9 : 0.25;
    pen.fillStyle = COLOURS[thing.kind] ?? "#d9b98c";
    pen.fillRect(-width / 2, -depth / 2, width, depth);
    if (thing.id === this.#target) {
      pen.strokeStyle = "#ffffff";
      pen.lineWidth = 0.05;
      pen.strokeRect(-width / 2 - 0.1, -depth / 2 - 0.1, width + 0.2, depth + 0.2);
    }
    if (thing.kind === "projectile") return;
    pen.scale(1 / PIXELS_A_METRE, -1 / PIXELS_A_METRE);
    pen.fillStyle = "#e6e1d6";
    pen.font = "12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.fillText(thing.name || thing.key || thing.kind, 0, thing.kind === "plate" ? 4 : (depth / 2) * PIXELS_A_METRE + 18);
  }
}
