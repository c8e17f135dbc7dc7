// What is known of each graph or vertex: classes, targets, attributes, and the map's own findings.

/** @import { Dataset } from "./dataset.js" */
import { formatted } from "../base/text.js";
import { elementAndCharge } from "../chemistry/bonds.js";

/**
 * @param {Dataset} data
 * @param {number} level
 * @returns {Variable[]}
 */
export function variablesOf(data, level) {
  const { classNames, graphs, variables, vertices } = data.page;
  const { regions, regionOfGraph } = data.levels[level];
  const isTarget = (/** @type {Variable} */ { key }) => key.startsWith("target:");
  /** @type {Variable[]} */
  const all = [
    { key: "class", title: "Class", per: "graph", names: classNames, values: graphs.classes },
    ...variables.filter(isTarget),
    { key: "size", title: "Vertices", per: "graph", values: graphs.sizes },
    { key: "score", title: "Outlier score", per: "graph", values: graphs.scores },
    { key: "cluster", title: "Main region", per: "graph", names: regionNames(regions), values: regionOfGraph },
    { key: "label", title: "Label", per: "vertex", ...vertices.labels },
    ...elementsOf(data),
    ...variables.filter((variable) => !isTarget(variable)),
  ];
  return all.slice(graphs.classes.some((number) => number >= 0) ? 0 : 1);
}

const FIRST_SORTINGS = ["target:graph", "prediction:value", "score"];

/** @type {Variable | undefined} */
let elementVariable;

/**
 * Molecules have an element, whatever their file calls it.
 * @param {Dataset} data
 * @returns {Variable[]}
 */
function elementsOf(data) {
  if (data.page.kind !== "molecule" || data.vertexVariable("element")) return [];
  if (!elementVariable) {
    const texts = /** @type {Texts} */ (data.vertices.texts);
    const elements = texts.names.map((symbol) => elementAndCharge(symbol)[0]);
    const names = [...new Set(elements)];
    const places = elements.map((element) => names.indexOf(element));
    const values = Uint8Array.from(texts.values, (value) => places[value]);
    elementVariable = { key: "element", title: "element", per: "vertex", names, values };
  }
  return [elementVariable];
}

/**
 * The numbers that the lists can show and sort by. The first is the default.
 * @param {Dataset} data
 */
export function sortings(data) {
  const numbers = variablesOf(data, 0).filter(({ per, names }) => per === "graph" && !names);
  const rank = (/** @type {Variable} */ { key }) => FIRST_SORTINGS.indexOf(key) + 1 || Infinity;
  return numbers.sort((a, b) => rank(a) - rank(b) || 0);
}

/**
 * @param {Dataset} data
 * @param {State} state
 */
export function sortingOf(data, { sort }) {
  const all = sortings(data);
  return all.find(({ key }) => key === sort) ?? all[0];
}

/**
 * With the numbers that `somsd cluster` writes, which also tell equal names apart.
 * @param {Region[]} regions
 */
export function regionNames(regions) {
  return regions.map(({ name }, number) => `${number} · ${name}`);
}

/** @type {WeakMap<object, Float64Array>} */
const spreadOut = new WeakMap();

/**
 * A number for every graph or vertex; NaN for none.
 * @param {Dataset} data
 * @param {Variable} variable
 */
export function valuesOf(data, { per, names, values, items }) {
  let all = spreadOut.get(values);
  if (!all) {
    all = new Float64Array(per === "graph" ? data.count : data.owners.length).fill(NaN);
    for (let i = 0; i < values.length; i++) if (!names || values[i] >= 0) all[items ? items[i] : i] = values[i];
    spreadOut.set(values, all);
  }
  return all;
}

/**
 * One graph's or vertex's title and value of each variable that it has.
 * @param {Variable[]} variables
 * @param {number} item
 */
export function factsOf(variables, item) {
  return variables.flatMap(({ key, title, names, values, items }) => {
    const value = values[items ? items.indexOf(item) : item] ?? NaN;
    const text = names ? names[value] : !Number.isNaN(value) && formatted(value, key.startsWith("prediction:") ? 3 : 6);
    return text ? [[title, text]] : [];
  });
}
