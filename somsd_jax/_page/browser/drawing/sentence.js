// Sentences: the words in order, as running text or under the arcs of their dependencies.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Marks } from "./structure.js" */
import { html } from "../base/dom.js";
import { shortened, widthOf } from "../base/text.js";
import { textAt } from "../data/dataset.js";
import { arrowHead } from "./paths.js";
import { sharePaint } from "./shares.js";

const ARC_STEP = 13;

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @returns {Layout}
 */
export function layDependencies(data, rows) {
  /** @type {Map<number, LaidVertex>} */
  const nodes = new Map();
  let x = 0;
  rows.forEach((row, i) => {
    const isAfterGap = i > 0 && rows[i - 1] < row - 1;
    const text = (isAfterGap ? "… " : "") + shortened(data.text(row), 20);
    const notes = data
      .label(row)
      .split(/(?<=\w)\/(?=\w)/, 3)
      .map((part) => shortened(part, 14));
    const width = Math.max(widthOf(text), ...notes.map((note) => 0.85 * widthOf(note))) + 12;
    nodes.set(row, { x: x + width / 2, y: 0, text, notes });
    x += width;
  });

  // An arc rises just above the shorter ones that it spans.
  const heights = rows.map(() => 0);
  const shortestFirst = data.edgesAmong(rows).sort((a, b) => Math.abs(a.from - a.to) - Math.abs(b.from - b.to));
  const edges = shortestFirst.map(({ edge, from, to }) => {
    const [first, last] = [rows.indexOf(Math.min(from, to)), rows.indexOf(Math.max(from, to))];
    const height = 1 + Math.max(0, ...heights.slice(first, last));
    heights.fill(height, first, last);
    const sign = Math.sign(to - from);
    const [start, end] = [(nodes.get(from)?.x ?? 0) + 5 * sign, nodes.get(to)?.x ?? 0];
    const [top, bend] = [-13 - ARC_STEP * height, 9 * sign];
    return {
      from,
      to,
      path: `M${start} -10V${top + 9}q0 -9 ${bend} -9H${end - bend}q${bend} 0 ${bend} 9V-12`,
      head: arrowHead([end, top], [end, -9]),
      label: { x: (start + end) / 2, y: top, text: shortened(textAt(data.page.edges.labels, edge), 12) },
    };
  });
  return { nodes, edges, look: "dependencies" };
}

/**
 * The words, with those seen marked. At most `most` are given, from a little before the first of those.
 * @param {Dataset} data
 * @param {number} graph
 * @param {Marks} marks
 */
export function runningText(data, graph, { seen, focus, cause, isPainted }, most = Infinity) {
  const words = data.rows(graph).filter((row) => data.text(row));
  const anchor = Math.max(words.indexOf(focus ?? cause ?? -1), 0) || words.findIndex((row) => seen?.has(row));
  const start = Math.max(0, Math.min(anchor - Math.floor(most / 3), words.length - most));
  const line = html("span", { class: "sentence", dir: "auto" }, start > 0 && "… ");
  const paint = isPainted ? sharePaint(data) : undefined;
  for (const row of words.slice(start, start + most)) {
    const text = data.text(row);
    const share = paint?.(row);
    const style = share
      ? `background: color-mix(in srgb, ${share.colour} ${100 * share.opacity}%, transparent)`
      : undefined;
    const word =
      row === cause || share ? html("span", { class: row === cause ? "word odd" : "word", style }, text) : text;
    line.append(seen?.has(row) ? html("mark", { class: row === focus ? "focus" : undefined }, word) : word, " ");
  }
  if (start + most < words.length) line.append("…");
  return line;
}
