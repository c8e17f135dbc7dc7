// Any other graph, laid out so that distances on the page match those along its edges.

/** @import { Dataset } from "../data/dataset.js" */
import { range } from "../base/arrays.js";
import { shortened, widthOf } from "../base/text.js";
import { textAt } from "../data/dataset.js";
import { nameColour } from "./colours.js";
import { arrowHead, through, towards } from "./paths.js";

const ROUNDS = 80;

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @returns {Layout}
 */
export function layNetwork(data, rows) {
  const texts = rows.map((row) => shortened(data.shortLabel(row), 16));
  const length = 28 + texts.reduce((sum, text) => sum + widthOf(text), 0) / rows.length;
  const [xs, ys] = stressLayout(distancesAmong(data, rows));
  const { names, values } = data.vertices.labels;
  const isTinted = names.length <= 50;
  const nodes = new Map(
    rows.map((row, i) => {
      const colour = isTinted ? nameColour(values[row]) : undefined;
      return [row, { x: length * xs[i], y: length * ys[i], text: texts[i], colour }];
    }),
  );
  const edges = data.edgesAmong(rows).map(({ edge, from, to }) => {
    const [a, b] = [from, to].map((row) => /** @type {LaidVertex} */ (nodes.get(row)));
    if (from === to) return { from, to, path: `M${a.x - 4} ${a.y - 8}c-12 -20 20 -20 8 0` };
    const [start, end] = /** @type {Point[]} */ ([
      [a.x, a.y],
      [b.x, b.y],
    ]);
    const [dx, dy] = [Math.abs(b.x - a.x), Math.abs(b.y - a.y)];
    const toBorder = Math.hypot(dx, dy) * Math.min((widthOf(b.text) / 2 + 6) / dx, 9 / dy);
    const head = data.page.directed ? arrowHead(start, towards(end, start, toBorder || 0)) : undefined;
    const text = shortened(textAt(data.page.edges.labels, edge), 8);
    return { from, to, path: through([start, end]), head, label: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, text } };
  });
  return { nodes, edges, look: "network" };
}

/**
 * Edges on the shortest way between each two. Parts with no way between them keep a fair distance.
 * @param {Dataset} data
 * @param {number[]} rows
 */
function distancesAmong(data, rows) {
  const places = new Map(rows.map((row, i) => [row, i]));
  const links = rows.map((row) => data.neighbours(row).flatMap((other) => places.get(other) ?? []));
  let longest = 1;
  const table = rows.map((_, start) => {
    const [distances, queue] = [new Float64Array(rows.length).fill(-1), [start]];
    distances[start] = 0;
    for (const i of queue) {
      longest = Math.max(longest, distances[i]);
      for (const j of links[i]) {
        if (distances[j] >= 0) continue;
        distances[j] = distances[i] + 1;
        queue.push(j);
      }
    }
    return distances;
  });
  return table.map((distances) => distances.map((distance) => (distance < 0 ? 0.6 * longest + 1 : distance)));
}

/**
 * Stress majorization, from classical scaling, so the longer side lies along x.
 * @param {Float64Array[]} distances
 */
function stressLayout(distances) {
  const [xs, ys] = classicalScaling(distances);
  for (let round = 0; round < ROUNDS && xs.length > 1; round++) {
    distances.forEach((own, i) => {
      let [x, y, total] = [0, 0, 0];
      for (let j = 0; j < own.length; j++) {
        if (j === i) continue;
        const dx = xs[i] - xs[j];
        const dy = ys[i] - ys[j];
        const weight = 1 / (own[j] * own[j]);
        const stretch = own[j] / (Math.sqrt(dx * dx + dy * dy) || 1);
        x += weight * (xs[j] + stretch * dx);
        y += weight * (ys[j] + stretch * dy);
        total += weight;
      }
      [xs[i], ys[i]] = [x / total, y / total];
    });
  }
  return [xs, ys];
}

/**
 * The two main axes of the centred squared distances, by power iteration.
 * @param {Float64Array[]} distances
 */
function classicalScaling(distances) {
  /** @type {(a: ArrayLike<number>, b: number[]) => number} */
  const dot = (a, b) => b.reduce((sum, value, i) => sum + value * a[i], 0);
  const n = distances.length;
  const squares = distances.map((own) => own.map((distance) => -0.5 * distance * distance));
  /** @type {number[][]} */
  const axes = [range(n).map(() => 1 / Math.sqrt(n))];
  return [1, 2].map((number) => {
    // The start is irregular, and a little of it is kept, so that twin vertices part.
    const start = range(n).map((i) => Math.sin(number * (i + 1) ** 2));
    let [axis, size] = [start, 0];
    for (let round = 0; round < 30; round++) {
      if (round) axis = squares.map((own) => dot(own, axis));
      for (const other of axes) {
        const shared = dot(other, axis);
        axis = axis.map((value, i) => value - shared * other[i]);
      }
      size = Math.sqrt(dot(axis, axis));
      axis = axis.map((value) => (size > 1e-9 ? value / size : 0));
    }
    axes.push(axis);
    return axis.map((value, i) => value * Math.sqrt(size) + 0.05 * start[i]);
  });
}
