// A member of a unit, or a whole graph, at a glance: for cards and tips.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Marks } from "./structure.js" */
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
  const words = data.page.kind === "sentence" && runningText(data, graph, { seen, focus: row }, MOST_WORDS);
  return [drawThumbnail(data, graph, { focus: row, seen }), words];
}

/**
 * @param {Dataset} data
 * @param {number} graph
 * @param {Marks} marks
 * @returns {Child[]}
 */
export function graphPreview(data, graph, marks = {}) {
  if (data.page.kind === "sentence") return [runningText(data, graph, marks, 2 * MOST_WORDS)];
  return [drawThumbnail(data, graph, marks)];
}
