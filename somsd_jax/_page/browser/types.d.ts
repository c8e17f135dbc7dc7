// What _page/ writes, and the explorer's state. As in Python, vertices are rows, numbered across all graphs.

type Whole = Int8Array | Uint8Array | Int16Array | Uint16Array | Int32Array;
type Real = Float32Array | Float64Array;
type Point = [x: number, y: number];
type Box = [left: number, low: number, right: number, high: number];
type Child = Node | string | null | undefined | false;

/** A text for each item, as its place among `names`; -1 for none. */
interface Texts {
  names: string[];
  values: Whole;
}

/** For each unit, the entries from `offsets[unit]` up to `offsets[unit + 1]`. */
interface Tally {
  offsets: Whole;
  values: Whole;
  counts: Whole;
}

/** Texts, or numbers with NaN for none. With `items`, only those graphs or vertices have a value. */
interface Variable {
  key: string;
  title: string;
  per: "graph" | "vertex";
  names?: string[];
  values: Whole | Real;
  items?: Whole;
}

/** A unit sees all within `steps` edges, those to parents too if `up`, and then all below those if `below`. */
interface Reach {
  steps: number;
  up: boolean;
  below: boolean;
}

interface Region {
  name: string;
  summary: string;
  row: number;
}

interface Level {
  reach: Reach;
  winners: Whole;
  hits: Whole;
  /** Of the graphs that hold each unit, or of its vertices, as `classPer` says. */
  classes: Tally;
  rootClasses: Whole | null;
  /** Rows, the most typical first, each with the count of the hits that are like it. */
  typical: Tally;
  indices: { key: string; title: string; values: Real }[];
  regions: Region[];
  regionOfUnit: Whole;
  regionOfGraph: Whole;
}

interface Marker {
  level: number;
  unit: number;
  /** The class; null for the target. */
  name: string | null;
  per: "graph" | "vertex";
  /** The fragment that the unit stands for. */
  part: string;
  /** How many near-equal markers it is the surest of, itself among them; 0 if it is not the surest. */
  standsFor: number;
  holders: number;
  mean: number;
  base: number;
  p: number;
}

interface Cliff {
  high: number;
  low: number;
  similarity: number;
}

/** A predictor's columns are among the variables. */
interface Prediction {
  answer: string;
  per: "graph" | "vertex";
  isMeasured: boolean;
  /** Of two classes, the one that the shares speak for. */
  sharesOf: string | null;
  heldOutBy: string;
  speaksFor: string;
  /** How many of all the graphs, or vertices, it learned from, and how many not. */
  learned: number;
  new: number;
  heldOutScores: Record<string, number>;
  newScores: Record<string, number>;
  cliffs: Cliff[];
}

interface LatticeData {
  width: number;
  height: number;
  topology: string;
  /** The middles of the cells. */
  positions: Real;
  period: Point | null;
  /** Null on a grid. Otherwise each unit's corners, anticlockwise, and the unit beyond the side after each, or -1. */
  cells: { offsets: Whole; corners: Real; across: Whole } | null;
}

/** The levels' counts and colours, and the markers, cover all the graphs. The rest covers those that the page holds. */
interface PageData {
  title: string;
  model: string;
  kind: "molecule" | "sentence" | "tree" | "graph";
  /** The graphs' attribute that is their SMILES. */
  smiles: string | null;
  directed: boolean;
  totals: { graphs: number; vertices: number };
  elementColours: Record<string, string>;
  lattice: LatticeData;
  /** For each unit, the steps to the units that a hit on it spreads to, and the share that each gets. */
  spreading: { offsets: Whole; steps: Whole; shares: Real };
  classNames: string[];
  /** What has a class, and how many of those have each. */
  classPer: "graph" | "vertex";
  classSizes: Whole;
  /** Otherwise a class gets no markers, and no colouring of its own. */
  hasFewClasses: boolean;
  levels: Level[];
  markers: Marker[];
  variables: Variable[];
  prediction: Prediction | null;
  graphs: {
    ids: string[];
    sizes: Whole;
    classes: Whole;
    scores: Real;
    /** The most unusual vertex, by its position in the graph. */
    causes: Whole;
    /** 1 where nothing stands out. */
    ordinary: Whole;
    reasons: Texts;
    places: Real;
  };
  vertices: {
    /** The steps add up to the ids, or to their places among `names`. */
    ids: { names: string[] | null; steps: Whole };
    labels: Texts;
    /** The labels without their numbers, where they have both. */
    categories: Texts | null;
    /** Atoms' symbols, or words. */
    texts: Texts | null;
    /** In tenths. */
    scores: Whole;
    degrees: Whole;
    /** Molecules only, in 64ths of a bond from the atom before. */
    moves: Whole | null;
  };
  edges: {
    /** From the parent's row to the child's. */
    steps: Whole;
    labels: Texts;
    /** Twice the order, so 3 is aromatic. */
    bonds: Whole | null;
    /** As in `Formulas`. */
    stereo: Whole | null;
  };
}

/** Numbers are -1, and texts empty, where nothing is chosen. */
interface State {
  level: number;
  colour: string;
  /** The one name of the map's colouring that is picked out. */
  only: number;
  atlasColour: string;
  unit: number;
  /** The unit whose list of children or parents led to this one. */
  from: number;
  region: number;
  graph: number;
  vertex: number;
  find: string;
  lasso: string;
  /** The plane that the atlas's figure shows, and the one in which the lasso was drawn; see `planeOf`. */
  plane: string;
  lassoPlane: string;
  /** What the graph's panel lists while no graph is open: "cliffs", or else the selection. */
  sheet: string;
  mapZoom: string;
  atlasZoom: string;
  /** The figure that is shown alone; on a small screen "none" too. */
  view: string;
  pane: string;
  /** The key of the variable that orders the lists, from the highest unless `order` is "rising". */
  sort: string;
  order: string;
  tab: string;
  marked: string;
  theme: string;
}

interface Selected {
  graphs: number[];
  /** How the search was read, or why it could not be. */
  meaning: string;
  problem: string;
}

/** A value for each unit or graph; NaN for none. With `names`, the values are places among those. */
interface Colouring {
  title: string;
  values: ArrayLike<number>;
  names?: string[];
  /** Every name gets a colour, however many there are. */
  isRegions?: boolean;
  /** 0 is the middle of its colours. */
  isSigned?: boolean;
  isLogarithmic?: boolean;
  /** The values are shares, to be compared with this one. */
  base?: number;
  note?: string;
}

interface ColouringChoice {
  key: string;
  title: string;
  group: string;
  make(): Colouring;
}

interface Key {
  text: string;
  colour: string;
  shape?: "dot" | "ring" | "line";
  value?: number;
}

interface Scale {
  colour(value: number): string;
  text(value: number): string;
  keys: Key[];
  /** Colours at even steps, and texts at shares of its length. */
  ramp?: { colours: string[]; ticks: [share: number, text: string][] };
}

/** A structure laid out, in pixels. */
interface Layout {
  nodes: Map<number, LaidVertex>;
  edges: LaidEdge[];
  /** Its class in structures.css. */
  look: "molecule" | "dependencies" | "phrases" | "tree" | "network";
}

interface LaidVertex {
  x: number;
  y: number;
  text: string;
  /** Smaller lines under it. */
  notes?: string[];
  /** Such as an atom's hydrogens, or "+3" for the children that are not drawn. */
  beside?: { text: string; dx: number; dy: number };
  /** A stereocentre's letter. */
  stereo?: { text: string; dx: number; dy: number };
  colour?: string;
}

interface LaidEdge {
  from: number;
  to: number;
  path: string;
  /** What a highlight follows, if not the path. */
  spine?: string;
  dashes?: string;
  head?: string;
  label?: { x: number; y: number; text: string };
}
