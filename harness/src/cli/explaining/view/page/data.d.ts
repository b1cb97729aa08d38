// What `view` writes into the page. Lists of numbers come packed as text, and lengths are centimetres.

type Point = [number, number];
/** Left, bottom, right and top. */
type Box = [number, number, number, number];

interface Mipmap {
  columns: number;
  rows: number;
  cover: Uint8Array;
}

interface TileGrid {
  left: number;
  top: number;
  size: number;
  height: number;
  columns: number;
  rows: number;
  tiles: string;
  mipmaps?: Mipmap[];
}

interface PackedRoom {
  id: string;
  solids: string;
  hulls: string;
  grids: TileGrid[];
}

interface Room extends Omit<PackedRoom, "solids" | "hulls"> {
  solids: number[];
  hulls: number[];
  box: Box;
  /** What puts its points in the atlas of all rooms. */
  shift: Point;
  atlasBox: Box;
}

interface PackedEntity {
  name: string;
  kind: string;
  size: Point;
  track: string;
  states: string;
  causes: string;
}

interface Entity extends Omit<PackedEntity, "track" | "states" | "causes"> {
  track: number[];
  states: number[];
  causes: number[];
  /** Whether it has no place of its own. */
  isLogic: boolean;
}

interface PackedTimeline {
  name: string;
  rate: number;
  first: number;
  last: number;
  rooms: PackedRoom[];
  strings: string[];
  entities: PackedEntity[];
  wires: string;
  events: string;
  signals: string;
  steps: string;
  because: string;
}

/** One link of a chain of causes. */
interface Step {
  tick: number;
  text: string;
  effects: string;
}

interface Difference {
  record: string;
  field: string;
  a: string;
  b: string;
  entity: number | null;
}

interface PageData {
  title: string;
  notes: string[];
  sides: { name: string; isWrong: boolean; timelines: PackedTimeline[] }[];
  differences: Difference[];
  writers: { run: string; differences: number[]; chain: Step[]; since: number }[];
  badTick: number | null;
}

/** A centre on the atlas, and pixels to a centimetre. */
interface Camera {
  x: number;
  y: number;
  scale: number;
  /** Whether it is as Fit left it, and so follows the window's size. */
  isFitted: boolean;
}

/** An entity as it is on the screen. */
interface Drawn {
  entity: Entity;
  x: number;
  y: number;
  wide: number;
  tall: number;
  reach: number;
  colour: string | undefined;
  title: string;
}

/** The page's elements, by id. */
interface Elements {
  title: HTMLElement;
  level: HTMLElement;
  room: HTMLSelectElement;
  fit: HTMLButtonElement;
  labels: HTMLInputElement;
  legend: HTMLElement;
  findings: HTMLElement;
  notes: HTMLElement;
  differences: HTMLTableElement;
  maps: HTMLElement;
  entities: HTMLTableElement;
  chain: HTMLElement;
  search: HTMLInputElement;
  kind: HTMLSelectElement;
  matches: HTMLOutputElement;
  events: HTMLElement;
  extent: HTMLElement;
  rows: HTMLElement;
  play: HTMLButtonElement;
  back: HTMLButtonElement;
  forward: HTMLButtonElement;
  speed: HTMLSelectElement;
  density: HTMLCanvasElement;
  timeline: HTMLInputElement;
  tick: HTMLInputElement;
  clock: HTMLOutputElement;
  data: HTMLScriptElement;
}
