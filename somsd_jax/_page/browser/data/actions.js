// The user's moves that several views offer.

/** @import { Store } from "./store.js" */
import { reveal } from "../base/dom.js";

/**
 * A view that is hidden comes back when something is to be shown in it.
 * @param {Store} store
 * @param {"map" | "atlas"} wanted
 */
function viewWith(store, wanted) {
  return store.state.view === wanted ? wanted : "";
}

/**
 * @param {Store} store
 * @param {number} unit
 * @param {Partial<State>} more
 */
export function showUnit(store, unit, more = {}) {
  store.update({ unit, from: -1, region: -1, view: viewWith(store, "map"), ...more });
  reveal("unit");
}

/**
 * @param {Store} store
 * @param {number} region
 */
export function showRegion(store, region) {
  showUnit(store, -1, { region });
}

/**
 * @param {Store} store
 * @param {number} graph
 */
export function showGraph(store, graph, vertex = -1) {
  store.update({ graph, vertex, view: viewWith(store, "atlas") });
  reveal("graph");
}

/**
 * A new selection takes the place of the graph that is shown.
 * @param {Store} store
 * @param {Partial<Pick<State, "find" | "lasso">>} changes
 */
export function select(store, changes, run = "") {
  store.update({ ...changes, graph: -1, vertex: -1, tab: "" }, run);
}
