// The state as the part of the address after "#". It names graphs and vertices by their ids, so a link outlives its file.

/** @import { Dataset } from "./dataset.js" */
import { range } from "../base/arrays.js";

const PLAIN = /** @type {const} */ ([
  "colour",
  "atlasColour",
  "find",
  "lasso",
  "plane",
  "lassoPlane",
  "sheet",
  "mapZoom",
  "atlasZoom",
  "view",
  "marked",
  "sort",
  "order",
  "pane",
  "theme",
]);

/**
 * What the address lacks, or has wrong, gets its default.
 * @param {Dataset} data
 * @param {string} hash
 * @returns {State}
 */
export function readAddress(data, hash) {
  const given = new URLSearchParams(hash.slice(1));
  /** @type {(name: string, count: number, otherwise?: number) => number} */
  const whole = (name, count, otherwise = -1) => {
    const value = /^\d+$/.test(given.get(name) ?? "") ? Number(given.get(name)) : count;
    return value < count ? value : otherwise;
  };
  const level = whole("level", data.levels.length, data.levels.length - 1);
  const graph = namesakes(data, given.get("graph"))[whole("copy", data.count, 0)] ?? -1;
  const rows = graph < 0 ? [] : data.rows(graph);
  const texts = Object.fromEntries(PLAIN.map((name) => [name, given.get(name) ?? ""]));
  return {
    .../** @type {Pick<State, (typeof PLAIN)[number]>} */ (texts),
    tab: given.get("tab") ?? firstTab(data),
    level,
    only: whole("only", Infinity),
    unit: data.lattice.named(given.get("unit") ?? ""),
    from: data.lattice.named(given.get("from") ?? ""),
    region: whole("region", data.levels[level].regions.length),
    graph,
    vertex: rows.find((row) => data.vertexId(row) === given.get("vertex")) ?? -1,
  };
}

/**
 * @param {Dataset} data
 * @param {State} state
 */
export function writeAddress(data, state) {
  const { level, only, unit, from, region, graph, vertex } = state;
  const copy = graph < 0 ? 0 : namesakes(data, data.graphs.ids[graph]).indexOf(graph);
  const parts = {
    level: level < data.levels.length - 1 && level,
    unit: unit >= 0 && data.lattice.coordinates(unit),
    from: from >= 0 && data.lattice.coordinates(from),
    region: region >= 0 && region,
    graph: graph >= 0 && data.graphs.ids[graph],
    copy: copy > 0 && copy,
    vertex: vertex >= 0 && data.vertexId(vertex),
    only: only >= 0 && only,
    tab: state.tab !== firstTab(data) && state.tab,
    ...Object.fromEntries(PLAIN.map((name) => [name, state[name] || false])),
    pane: paneOf(state) !== paneOf({ ...state, pane: "" }) && state.pane,
  };
  const given = Object.entries(parts).flatMap(([name, value]) => (value === false ? [] : [[name, String(value)]]));
  return `#${String(new URLSearchParams(given)).replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}

/** @type {(data: Dataset) => string} */
const firstTab = (data) => (data.page.prediction ? "predictor" : "");

/**
 * The one panel that a small screen shows.
 * @param {State} state
 */
export function paneOf({ pane, graph, unit, region, find, tab, sheet }) {
  if (["lists", "unit", "graph"].includes(pane)) return pane;
  if (graph >= 0 || sheet) return "graph";
  return unit < 0 && region < 0 && (find || tab) ? "lists" : "unit";
}

/**
 * Ids need not be unique.
 * @param {Dataset} data
 * @param {string | null} id
 */
function namesakes(data, id) {
  return range(data.count).filter((graph) => data.graphs.ids[graph] === id);
}
