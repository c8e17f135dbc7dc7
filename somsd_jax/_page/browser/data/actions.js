// The user's moves that several views offer.

/** @import { Store } from "./store.js" */
import { byId } from "../base/dom.js";

/** @type {Record<string, HTMLElement | undefined>} For each panel, where the keyboard came to it from. */
const openers = {};

/**
 * A figure that is hidden comes back when something is to be shown in it, unless both were put away.
 * @param {Store} store
 * @param {"map" | "atlas"} wanted
 */
function viewWith({ state }, wanted) {
  return [wanted, "none"].includes(state.view) ? state.view : "";
}

/**
 * Whoever opens something by the keyboard goes on from there. A pointer leaves the focus where it is.
 * @param {Store} store
 * @param {"unit" | "graph"} pane
 * @param {Partial<State>} changes
 */
export function openIn(store, pane, changes) {
  const opener = /** @type {HTMLElement | null} */ (document.querySelector(":focus-visible"));
  if (!byId(pane).contains(opener)) openers[pane] = opener ?? undefined;
  store.update({ ...changes, pane });
  if (opener) byId(pane).querySelector("h2")?.focus();
}

/**
 * The keyboard goes back to where it came from.
 * @param {Store} store
 * @param {"unit" | "graph"} pane
 */
export function closePanel(store, pane) {
  const sheet = store.state.graph < 0 ? "" : store.state.sheet;
  const hadFocus = byId(pane).contains(document.activeElement);
  store.update({
    ...(pane === "unit" ? { unit: -1, from: -1, region: -1 } : { graph: -1, vertex: -1, sheet }),
    pane: "",
  });
  if (hadFocus) openers[pane]?.focus();
}

/**
 * @param {Store} store
 * @param {number} unit
 * @param {Partial<State>} more
 */
export function showUnit(store, unit, more = {}) {
  openIn(store, "unit", { unit, from: -1, region: -1, view: viewWith(store, "map"), ...more });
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
 * @param {Partial<State>} more
 */
export function showGraph(store, graph, more = {}) {
  openIn(store, "graph", { graph, vertex: -1, view: viewWith(store, "atlas"), ...more });
}

/**
 * A new selection takes the place of the graph that is shown.
 * @param {Store} store
 * @param {Partial<Pick<State, "find" | "lasso" | "lassoPlane" | "tab">>} changes
 */
export function select(store, changes, run = "") {
  store.update({ ...changes, graph: -1, vertex: -1, sheet: "", pane: run ? "lists" : "graph" }, run);
}
