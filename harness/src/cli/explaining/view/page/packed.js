// Reads the lists of numbers and the tiles that `packed.rs` writes as text.

const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => { DIGIT_VALUES[digit.charCodeAt(0)] = value; });

/**
 * A flat list of rows, `stride` numbers each. It multiplies, since a shift would cut a number to 32 bits.
 * @param {string} text
 * @param {number} stride
 * @returns {number[]}
 */
function unpack(text, stride) {
  const numbers = /** @type {number[]} */ ([]);
  let [sum, weight] = [0, 1];
  for (let at = 0; at < text.length; at++) {
    const digit = DIGIT_VALUES[text.charCodeAt(at)];
    sum += (digit & 31) * weight;
    weight *= 32;
    if (digit >= 32) continue;
    const above = numbers.length < stride ? 0 : numbers[numbers.length - stride];
    numbers.push(above + (sum % 2 ? (1 - sum) / 2 : sum / 2));
    sum = 0;
    weight = 1;
  }
  return numbers;
}

/**
 * A byte for each of a grid's tiles, row by row: 255 if it is solid, and otherwise 0.
 * @param {TileGrid} grid
 */
function unpackTiles({ tiles, columns, rows }) {
  const [cover, digitsInRow] = [new Uint8Array(columns * rows), Math.ceil(columns / 6)];
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const digit = DIGIT_VALUES[tiles.charCodeAt(row * digitsInRow + Math.floor(column / 6))];
      cover[row * columns + column] = (digit >> column % 6 & 1) * 255;
    }
  }
  return cover;
}
