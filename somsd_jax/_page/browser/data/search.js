// The graphs that a search finds and a lasso holds, in the order of the lists.

/** @import { Dataset } from "./dataset.js" */
import { range } from "../base/arrays.js";
import { planeOf } from "./predictions.js";
import { NotUnderstood, readQuery } from "./query.js";
import { sortingOf, valuesOf } from "./variables.js";

/**
 * A whole id finds its graph, even outside the lasso.
 * @param {Dataset} data
 * @param {State} state
 * @returns {Selected}
 */
export function selectGraphs(data, state) {
  const text = state.find.trim();
  const namesakes = data.withId(text);
  if (namesakes.length) return { graphs: namesakes, meaning: `the id ${data.graphs.ids[namesakes[0]]}`, problem: "" };
  try {
    const { holds, meaning } = text ? readQuery(data, state.level, text) : { holds: () => true, meaning: "" };
    const [corners, { place }] = [cornersOf(state.lasso), planeOf(data, state.lassoPlane)];
    const graphs = range(data.count).filter(
      (graph) => holds(graph) && (!state.lasso || isInside(place(graph), corners)),
    );
    const both = [meaning, state.lasso && "in the lasso"].filter(Boolean).join(", ");
    return { graphs: sortedGraphs(data, state, graphs), meaning: both, problem: "" };
  } catch (error) {
    if (error instanceof NotUnderstood) return { graphs: [], meaning: "", problem: error.message };
    throw error;
  }
}

/**
 * Those without a value come last.
 * @param {Dataset} data
 * @param {State} state
 * @param {number[]} graphs
 */
function sortedGraphs(data, state, graphs) {
  const [values, sign] = [valuesOf(data, sortingOf(data, state)), state.order === "rising" ? 1 : -1];
  const known = graphs.filter((graph) => !Number.isNaN(values[graph])).sort((a, b) => sign * (values[a] - values[b]));
  return known.concat(graphs.filter((graph) => Number.isNaN(values[graph])));
}

/**
 * @param {string} lasso such as "0,0,1,0,1,1"
 * @returns {Point[]}
 */
export function cornersOf(lasso) {
  const numbers = lasso.split(",").map((part) => Number(part) || 0);
  return range(numbers.length >> 1).map((i) => [numbers[2 * i], numbers[2 * i + 1]]);
}

/**
 * A ray from a point inside crosses an odd number of sides.
 * @param {Point} point
 * @param {Point[]} corners
 */
function isInside([x, y], corners) {
  let inside = false;
  for (let i = 0; i < corners.length; i++) {
    const [a, b] = [corners[i], corners[(i + 1) % corners.length]];
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) inside = !inside;
  }
  return inside;
}
