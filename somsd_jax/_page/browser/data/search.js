// The graphs that a query finds and a lasso holds.

/** @import { Dataset } from "./dataset.js" */
import { range } from "../base/arrays.js";
import { textAt } from "./dataset.js";
import { valuesOf, variablesOf } from "./variables.js";

/** @typedef {(graph: number) => boolean} Test */

/** @type {Record<string, (value: number, bound: number) => boolean>} */
const COMPARISONS = {
  "=": (value, bound) => value === bound,
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
};

/**
 * The most unusual first, but for any whose id is the very query.
 * @param {Dataset} data
 * @param {State} state
 */
export function selectGraphs(data, { find, lasso, level }) {
  const [text, { ids }] = [find.trim(), data.graphs];
  const [matches, corners] = [text ? testOf(data, level, text) : () => true, cornersOf(lasso)];
  const found = data.byScore.filter((graph) => matches(graph) && (!lasso || isInside(data.place(graph), corners)));
  return [...found.filter((graph) => ids[graph] === text), ...found.filter((graph) => ids[graph] !== text)];
}

/**
 * @param {Dataset} data
 * @param {number} level
 * @param {string} text
 * @returns {Test}
 */
function testOf(data, level, text) {
  const variables = variablesOf(data, level);
  const [, field, value] = /^(id|unit)\s*[:= ]\s*(.*)$/is.exec(text) ?? [];
  if (field?.toLowerCase() === "id") return (graph) => data.graphs.ids[graph] === value;
  if (field && data.lattice.named(value) >= 0) {
    const holders = new Set(data.holders(level, data.lattice.named(value)));
    return (graph) => holders.has(graph);
  }
  const longestFirst = variables.toSorted((a, b) => b.title.length - a.title.length);
  for (const query of [text, `class: ${text}`]) {
    for (const variable of longestFirst) {
      const test = fieldTest(data, variable, query);
      if (test) return test;
    }
  }
  // A number is a whole name. As a part of one it would find half of the data.
  if (/^\d+$/.test(text) && data.graphs.ids.includes(text)) return (graph) => data.graphs.ids[graph] === text;
  const [texts, wanted] = [searchedTexts(data), text.toLowerCase()];
  return (graph) => texts[graph].includes(wanted);
}

/**
 * For a query such as "class 4", "element: Br" or "target < -3"; null if it is not of this variable.
 * @param {Dataset} data
 * @param {Variable} variable
 * @param {string} query
 * @returns {Test | null}
 */
function fieldTest(data, variable, query) {
  const { title, names, per, key } = variable;
  const parts = /^\s*(<=|>=|[:=<>]|\s)\s*(.+)$/s.exec(query.slice(title.length));
  if (!parts || query.slice(0, title.length).toLowerCase() !== title.toLowerCase()) return null;
  const [, sign, text] = parts;
  const wanted = !names || (key === "cluster" && /^\d+$/.test(text)) ? Number(text) : placeAmong(names, text);
  if (Number.isNaN(wanted) || (names && /[<>]/.test(sign))) return null;
  const [values, compare] = [valuesOf(data, variable), COMPARISONS[sign] ?? COMPARISONS["="]];
  const bound = variable.values instanceof Float32Array ? Math.fround(wanted) : wanted;
  if (per === "graph") return (graph) => compare(values[graph], bound);
  return (graph) => values.subarray(data.offsets[graph], data.offsets[graph + 1]).some((own) => compare(own, bound));
}

/**
 * Case counts only where it tells two names apart. NaN for none.
 * @param {string[]} names
 * @param {string} text
 */
function placeAmong(names, text) {
  const lower = text.toLowerCase();
  const exact = names.findIndex((name) => name.trim() === text);
  const place = exact < 0 ? names.findIndex((name) => name.trim().toLowerCase() === lower) : exact;
  return place < 0 ? NaN : place;
}

/** @type {string[] | undefined} */
let searched;

/**
 * Each graph's id, class, texts among its attributes, and words.
 * @param {Dataset} data
 */
function searchedTexts(data) {
  const attributes = data.page.variables.filter(({ per, names }) => per === "graph" && names);
  searched ??= range(data.count).map((graph) => {
    const texts = attributes.map((variable) => variable.names?.[valuesOf(data, variable)[graph]]);
    const words = data.page.kind === "sentence" ? data.sentence(graph) : "";
    const name = textAt({ names: data.page.classNames, values: data.graphs.classes }, graph);
    return [data.graphs.ids[graph], name, ...texts, words].join("\n").toLowerCase();
  });
  return searched;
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
