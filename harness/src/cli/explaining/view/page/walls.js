// Paints the floors and walls pixel by pixel, so that the cost follows the window's size and not the number of tiles.
// The picture is kept until the camera moves.

const [FLOOR, OVERHEAD, LOW_WALL, HIGH_WALL] = [[0x1b, 0x22, 0x2c], [0x2b, 0x2f, 0x4a], [0x2c, 0x36, 0x44], [0x46, 0x53, 0x65]];
/** A wall lower than this many centimetres is drawn dimmer. */
const HIGH = 180;

/**
 * Pixels for a wall that covers from 0 to 255 parts of each. A little shows clearly, so thin walls do not fade away.
 * @param {number[]} wall
 */
function shadesOf(wall) {
  const shade = (/** @type {number} */ cover) => FLOOR.map((floor, part) => floor + (wall[part] - floor) * (cover && 0.4 + 0.6 * cover / 255));
  return new Uint32Array(new Uint8ClampedArray(Array.from({ length: 256 }, (_, cover) => [...shade(cover), 255]).flat()).buffer);
}

const [OVERHEAD_SHADES, LOW_SHADES, HIGH_SHADES] = [shadesOf(OVERHEAD), shadesOf(LOW_WALL), shadesOf(HIGH_WALL)];
const shadesFor = (/** @type {number} */ height) => height < 0 ? OVERHEAD_SHADES : height < HIGH ? LOW_SHADES : HIGH_SHADES;

/**
 * A grid with each square of 2 ** `level` tiles as one, made when it is first wanted.
 * @param {TileGrid} grid
 * @param {number} level
 */
function mipmap(grid, level) {
  grid.mipmaps ??= [{ columns: grid.columns, rows: grid.rows, cover: unpackTiles(grid) }];
  while (grid.mipmaps.length <= level) {
    const fine = grid.mipmaps[grid.mipmaps.length - 1];
    const [columns, rows] = [Math.ceil(fine.columns / 2), Math.ceil(fine.rows / 2)];
    const sums = new Uint16Array(columns * rows);
    for (let row = 0; row < fine.rows; row++) {
      for (let column = 0; column < fine.columns; column++) sums[(row >> 1) * columns + (column >> 1)] += fine.cover[row * fine.columns + column];
    }
    grid.mipmaps.push({ columns, rows, cover: new Uint8Array(sums.map(sum => (sum + 3) >> 2)) });
  }
  return grid.mipmaps[level];
}

class Walls {
  image = new ImageData(1, 1);
  pixels = new Uint32Array(1);
  width = 1;
  height = 1;
  scale = 1;
  /** Where the origin of the room that is being painted is in the picture. */
  originX = 0;
  originY = 0;
  /** What the picture is of. */
  view = /** @type {unknown[]} */ ([]);

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Timeline} timeline
   * @param {Camera} camera
   */
  draw(context, timeline, camera) {
    const { width, height } = context.canvas;
    if (!width || !height) return;
    const view = [timeline, width, height, camera.x, camera.y, camera.scale * devicePixelRatio];
    if (view.some((part, at) => part !== this.view[at])) this.paint(timeline, width, height, camera.x, camera.y, camera.scale * devicePixelRatio);
    this.view = view;
    context.putImageData(this.image, 0, 0);
  }

  /**
   * @param {Timeline} timeline
   * @param {number} width
   * @param {number} height
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  paint(timeline, width, height, x, y, scale) {
    this.image = new ImageData(width, height);
    Object.assign(this, { width, height, scale, pixels: new Uint32Array(this.image.data.buffer) });
    for (const { box, shift, solids, grids } of timeline.rooms) {
      this.originX = (shift[0] - x) * scale + width / 2;
      this.originY = (y - shift[1]) * scale + height / 2;
      this.fill(box, LOW_SHADES[0]);
      for (let at = 0; at < solids.length; at += 5) this.fill([solids[at], solids[at + 1], solids[at + 2], solids[at + 3]], shadesFor(solids[at + 4])[255]);
      for (const grid of grids) this.paintGrid(grid);
    }
  }

  /**
   * The pixels in sight that a box covers, as two ranges. However thin it is, it has one.
   * @param {Box} box
   */
  clip([left, bottom, right, top]) {
    const x = Math.round(this.originX + left * this.scale);
    const y = Math.round(this.originY - top * this.scale);
    const endX = Math.max(x + 1, Math.round(this.originX + right * this.scale));
    const endY = Math.max(y + 1, Math.round(this.originY - bottom * this.scale));
    return { x: Math.max(0, x), y: Math.max(0, y), endX: Math.min(this.width, endX), endY: Math.min(this.height, endY) };
  }

  /**
   * @param {Box} box
   * @param {number} pixel
   */
  fill(box, pixel) {
    const { x, y, endX, endY } = this.clip(box);
    if (x >= endX) return;
    for (let row = y; row < endY; row++) this.pixels.fill(pixel, row * this.width + x, row * this.width + endX);
  }

  /** @param {TileGrid} grid */
  paintGrid(grid) {
    const { x, y, endX, endY } = this.clip(boxOf(grid));
    if (x >= endX || y >= endY) return;
    // Each square is at least a pixel wide, so none is missed.
    const level = Math.max(0, Math.ceil(-Math.log2(grid.size * this.scale)));
    const { columns, rows, cover } = mipmap(grid, level);
    const [side, shades] = [grid.size * this.scale * 2 ** level, shadesFor(grid.height)];
    const [left, top] = [this.originX + grid.left * this.scale, this.originY - grid.top * this.scale];
    const squareAt = (/** @type {number} */ distance, /** @type {number} */ count) => Math.max(0, Math.min(count - 1, Math.floor((distance + 0.5) / side)));
    for (let down = y; down < endY; down++) {
      const row = squareAt(down - top, rows) * columns;
      for (let across = x; across < endX; across++) {
        const covered = cover[row + squareAt(across - left, columns)];
        if (covered) this.pixels[down * this.width + across] = shades[covered];
      }
    }
  }
}
