// Moves the view of a map by pointer, wheel and keys. The maps of a report's two sides share one camera.

const [FARTHEST, NEAREST] = [1e-5, 4];
/** A mouse wheel's notch, in pixels, and how much it zooms. A trackpad sends many far smaller. */
const [NOTCH, ZOOM_STEP] = [100, 1.2];
const PAN_PIXELS = 60;

class CameraControls {
  /** How far the pointer has gone since it was pressed, if it is. */
  travelled = /** @type {number | null} */ (null);

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {{ redraw: () => void, click: (event: PointerEvent) => void, hover: (event: PointerEvent) => void }} listeners
   */
  constructor(canvas, camera, { redraw, click, hover }) {
    this.canvas = canvas;
    this.camera = camera;
    this.redraw = redraw;
    canvas.onpointerdown = event => {
      this.travelled = 0;
      if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointerup = event => {
      if (this.travelled !== null && this.travelled < 4) click(event);
      this.travelled = null;
    };
    canvas.onpointermove = event => {
      if (this.travelled === null) return hover(event);
      this.travelled += Math.hypot(event.movementX, event.movementY);
      this.pan(-event.movementX, event.movementY);
    };
    canvas.addEventListener("wheel", event => {
      event.preventDefault();
      // A pinch comes as a small scroll with Ctrl held.
      const pixels = event.deltaY * [1, NOTCH / 3, NOTCH][event.deltaMode] * (event.ctrlKey ? 5 : 1);
      const notches = Math.max(-2, Math.min(2, pixels / NOTCH));
      this.zoom(ZOOM_STEP ** -notches, event.offsetX - canvas.clientWidth / 2, canvas.clientHeight / 2 - event.offsetY);
    }, { passive: false });
  }

  /**
   * Says whether the key was for the camera.
   * @param {string} key
   */
  press(key) {
    const way = { w: [0, 1], a: [-1, 0], s: [0, -1], d: [1, 0] }[key.toLowerCase()];
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[key];
    if (way) this.pan(way[0] * PAN_PIXELS, way[1] * PAN_PIXELS);
    if (factor) this.zoom(factor, 0, 0);
    return Boolean(way ?? factor);
  }

  /**
   * @param {number} across
   * @param {number} up
   */
  pan(across, up) {
    const { camera } = this;
    camera.x += across / camera.scale;
    camera.y += up / camera.scale;
    camera.isFitted = false;
    this.redraw();
  }

  /**
   * The point so many pixels from the middle stays where it is.
   * @param {number} factor
   * @param {number} across
   * @param {number} up
   */
  zoom(factor, across, up) {
    const scale = Math.min(NEAREST, Math.max(FARTHEST, this.camera.scale * factor));
    const change = scale / this.camera.scale - 1;
    this.camera.scale = scale;
    this.pan(across * change, up * change);
  }

  /** @param {Box} box */
  fit([left, bottom, right, top]) {
    const scale = Math.min((this.canvas.clientWidth - 40) / (right - left), (this.canvas.clientHeight - 70) / (top - bottom), 0.8);
    Object.assign(this.camera, { x: (left + right) / 2, y: (bottom + top) / 2, scale: Math.max(scale, FARTHEST), isFitted: true });
  }

  /**
   * Centres on a point of the atlas, unless it is well in sight.
   * @param {Point} point
   */
  reveal([x, y]) {
    const { camera, canvas } = this;
    const isInSight = Math.abs(x - camera.x) * camera.scale < canvas.clientWidth / 2 - 20
      && Math.abs(y - camera.y) * camera.scale < canvas.clientHeight / 2 - 20;
    if (!isInSight) Object.assign(camera, { x, y, isFitted: false });
  }
}
