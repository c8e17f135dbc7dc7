// Trees, and the phrases of a sentence over its words.

/** @import { Dataset } from "../data/dataset.js" */
import { shortened, widthOf } from "../base/text.js";
import { textAt } from "../data/dataset.js";
import { arrowHead, through } from "./paths.js";

const LONGEST_LABEL = 26;

/**
 * Each subtree has a band of its own, so the leaves keep their order and no labels meet.
 * @param {Dataset} data
 * @param {number[]} rows
 * @param {boolean} isSideways from left to right, and not from the top down
 * @returns {Layout}
 */
export function layTree(data, rows, isSideways) {
  const [held, isSentence] = [new Set(rows), data.page.kind === "sentence"];
  /** @type {Map<number, LaidVertex>} */
  const nodes = new Map();
  const half = (/** @type {number} */ row) => widthOf(nodes.get(row)?.text ?? "") / 2 + 6;

  /**
   * Lays a subtree out with its band from `start`. Returns the vertices, the band's end, and the top one's middle.
   * @param {number} row
   * @param {number} start
   * @param {number} depth
   * @returns {{below: LaidVertex[], end: number, middle: number}}
   */
  function lay(row, start, depth) {
    const hidden = data.children(row).filter((child) => !held.has(child)).length;
    const [word, more] = [isSentence ? shortened(data.text(row), LONGEST_LABEL) : "", hidden ? `+${hidden}` : ""];
    const text = shortened(isSentence ? data.label(row) : data.text(row), LONGEST_LABEL);
    const notes = word ? [word] : [];
    const node = {
      x: 0,
      y: 0,
      text,
      notes,
      beside: { text: more, dx: (widthOf(text) + widthOf(more)) / 2 + 7, dy: 0 },
    };
    nodes.set(row, node);
    const own = 2 * half(row) + 2 * widthOf(more);
    const breadth = isSideways ? 21 : Math.max(own, widthOf(word)) + 5;
    const deeper = depth + (isSideways ? 2 * half(row) + widthOf(more) + 18 : 34 + 12 * notes.length);
    let end = start;
    const subtrees = [];
    for (const child of data.children(row)) {
      if (!held.has(child) || nodes.has(child)) continue;
      subtrees.push(lay(child, end, deeper));
      end = subtrees[subtrees.length - 1].end;
    }
    const below = subtrees.flatMap((subtree) => subtree.below);
    const centre = subtrees.length ? (subtrees[0].middle + subtrees[subtrees.length - 1].middle) / 2 : start;
    const shift = Math.max(0, start + breadth / 2 - centre);
    for (const other of below) other[isSideways ? "y" : "x"] += shift;
    const middle = centre + shift;
    Object.assign(node, isSideways ? { x: depth + half(row), y: middle } : { x: middle, y: depth });
    return { below: [node, ...below], end: Math.max(end + shift, middle + breadth / 2), middle };
  }

  let start = 0;
  const tops = rows.filter((row) => !data.parents(row).some((parent) => held.has(parent)));
  for (const row of [...tops, ...rows]) if (!nodes.has(row)) start = lay(row, start, 0).end + 8;

  const edges = data.edgesAmong(rows).map(({ edge, from, to }) => {
    const [a, b] = [from, to].map((row) => /** @type {LaidVertex} */ (nodes.get(row)));
    const [left, right] = [a.x + half(from) + widthOf(a.beside?.text ?? ""), b.x - half(to)];
    const path = isSideways
      ? `M${left} ${a.y}C${right - 4} ${a.y} ${left + 4} ${b.y} ${right} ${b.y}`
      : through([
          [a.x, a.y + 8],
          [b.x, b.y - 8],
        ]);
    const text = shortened(textAt(data.page.edges.labels, edge), 12);
    // Only an edge to a shared vertex can point back, and so only it needs a head.
    const [way, tip] = /** @type {Point[]} */ (
      isSideways
        ? [
            [right - 9, b.y],
            [right, b.y],
          ]
        : [
            [a.x, a.y + 8],
            [b.x, b.y - 8],
          ]
    );
    const head = data.parents(to).length > 1 ? arrowHead(way, tip) : undefined;
    return { from, to, path, head, label: { x: (a.x + 2 * b.x) / 3, y: (a.y + b.y) / 2, text } };
  });
  return { nodes, edges, look: isSentence ? "phrases" : "tree" };
}
