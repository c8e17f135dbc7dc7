// What a predictor says of a graph. Its columns are variables like any other, with keys such as "prediction:error".

/** @import { Dataset } from "./dataset.js" */
import { formatted, percent } from "../base/text.js";
import { valuesOf, variablesOf } from "./variables.js";

/**
 * @param {Dataset} data
 * @param {"value" | "error" | "low" | "high" | "probability" | "familiarity" | "origin" | "share"} name
 */
export function predicted(data, name) {
  return data.page.variables.find(({ key }) => key === `prediction:${name}`);
}

/**
 * The class or the target that it predicts, if the data has that.
 * @param {Dataset} data
 */
export function measured(data) {
  const { prediction } = data.page;
  const ofClasses = prediction?.per === "graph" ? "class" : "class:vertex";
  const wanted = predicted(data, "value")?.names ? ofClasses : `target:${prediction?.per}`;
  return prediction?.isMeasured ? variablesOf(data, 0).find(({ key }) => key === wanted) : undefined;
}

/**
 * Such as "predicted 7.1 (held out)" or, in full, with the interval or the probability, and the familiarity.
 * @param {Dataset} data
 * @param {number} graph
 */
export function predictionText(data, graph, isFull = false) {
  if (data.page.prediction?.per !== "graph") return "";
  const names = /** @type {const} */ (["value", "low", "high", "probability", "familiarity", "origin"]);
  const variables = names.map((name) => predicted(data, name));
  const [value, low, high, probability, familiarity, origin] = variables.map((own) =>
    own ? valuesOf(data, own)[graph] : NaN,
  );
  if (Number.isNaN(value)) return isFull ? "It was learned from, and has no held-out prediction." : "";
  const answer = variables[0]?.names?.[value] ?? formatted(value);
  if (!isFull) return `predicted ${answer}`;
  const doubt = Number.isNaN(low)
    ? `with a probability of ${percent(probability)}`
    : `with a 90% interval of ${formatted(low)} to ${formatted(high)}`;
  const how = variables[5]?.names?.[origin] === "new" ? "Predicted" : "Predicted while held out:";
  return `${how} ${answer}, ${doubt}. Familiarity ${familiarity.toFixed(2)}.`;
}

/**
 * Of several classes they explain the predicted one, so a graph without a prediction has none.
 * @param {Dataset} data
 * @param {number} graph
 */
export function hasShares(data, graph) {
  const shares = predicted(data, "share");
  return shares !== undefined && !Number.isNaN(valuesOf(data, shares)[data.offsets[graph]]);
}

/**
 * What the colours of a graph's vertices mean.
 * @param {Dataset} data
 * @param {number} graph
 */
export function sharesText(data, graph) {
  const [{ prediction }, value] = [data.page, predicted(data, "value")];
  const name = prediction?.sharesOf ?? value?.names?.[valuesOf(data, value)[graph]];
  const meaning =
    name === undefined
      ? `Red raises ${prediction?.answer}, and blue lowers it`
      : `Red speaks for class ${name}, and blue against`;
  const origin = /** @type {Variable} */ (predicted(data, "origin"));
  return origin.names?.[valuesOf(data, origin)[graph]] === "new"
    ? `${meaning}.`
    : `${meaning}, in the fit that has this graph.`;
}

/**
 * Where the atlas's figure has each graph: in the atlas itself, or at its measured and its predicted target.
 * @param {Dataset} data
 * @param {string} plane "atlas", or empty for the usual one
 * @returns {{isAtlas: boolean, place: (graph: number) => Point}}
 */
export function planeOf(data, plane) {
  const [across, up] = [measured(data), predicted(data, "value")];
  if (plane === "atlas" || !across || !up || up.names || up.per !== "graph")
    return { isAtlas: true, place: (graph) => data.place(graph) };
  const [xs, ys] = [valuesOf(data, across), valuesOf(data, up)];
  return {
    isAtlas: false,
    place: (graph) => (Number.isNaN(xs[graph] + ys[graph]) ? [NaN, NaN] : [xs[graph], ys[graph]]),
  };
}
