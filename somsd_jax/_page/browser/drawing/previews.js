// A member of a unit, or a whole graph, at a glance: for cards and tips.

/** @import { Dataset } from "../data/dataset.js" */
import { html } from "../base/dom.js";
import { runningText } from "./sentence.js";
import { drawThumbnail } from "./structure.js";

const MOST_WORDS = 16;

/**
 * @param {Dataset} data
 * @param {number} level
 * @param {number} row
 * @returns {Child[]}
 */
export function memberPreview(data, level, row) {
  const [graph, seen] = [data.owners[row], data.seen(level, row)];
  const words = data.page.kind === "sentence" && runningText(data, graph, seen, row, MOST_WORDS);
  return [drawThumbnail(data, graph, { focus: row, seen }), words];
}

/**
 * @param {Dataset} data
 * @param {number} graph
 * @returns {Child[]}
 */
export function graphPreview(data, graph) {
  if (data.page.kind === "sentence") return [runningText(data, graph, undefined, -1, 2 * MOST_WORDS)];
  return [drawThumbnail(data, graph), smilesLine(data, graph)];
}

/**
 * In full, as isomers may differ in its last letter.
 * @param {Dataset} data
 * @param {number} graph
 */
export function smilesLine(data, graph) {
  return data.smiles(graph) && html("span", { class: "smiles" }, data.smiles(graph));
}
