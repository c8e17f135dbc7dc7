// Any other graph, laid out so that distances on the page match those along its edges.

/** @import { Dataset } from "../data/dataset.js" */
import { cheapest, clamp, range, sum } from "../base/arrays.js";
import { shortened, widthOf } from "../base/text.js";
import { textAt } from "../data/dataset.js";
import { nameColour } from "./colours.js";
import { arrowHead, through, towards } from "./paths.js";

const [ROUNDS, LAST_RATE] = [40, 0.03];
/** Over all the runs, which bounds the time. */
const MOST_PAIRS = 8000;

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @returns {Layout}
 */
export function layNetwork(data, rows) {
  const texts = rows.map((row) => shortened(data.shortLabel(row), 16));
  const links = data.edgesAmong(rows);
  // The more edges, the more vertices lie within one edge of each other, and need room there.
  const length = (28 + sum(texts.map(widthOf)) / rows.length) * clamp(0.8 * (links.length / rows.length), 1, 4);
  const [xs, ys] = stressLayout(distancesAmong(data, rows));
  const { names, values } = data.vertices.labels;
  const isTinted = names.length <= 50;
  const nodes = new Map(
    rows.map((row, i) => {
      const colour = isTinted ? nameColour(values[row]) : undefined;
      return [row, { x: length * xs[i], y: length * ys[i], text: texts[i], colour }];
    }),
  );
  const edges = links.map(({ edge, from, to }) => {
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
 * The best of a few runs, as one can leave a ring twisted. It is turned so that its longer side lies along x.
 * @param {Float64Array[]} distances
 */
function stressLayout(distances) {
  const n = distances.length;
  const pairs = range(n).flatMap((i) => range(i).map((j) => ({ i, j, wanted: distances[i][j] })));
  let seed = 1;
  const random = () => {
    seed = (seed * 16807) % 2147483647;
    return seed / 2147483647;
  };
  const runs = range(clamp(Math.floor(MOST_PAIRS / (n * n)), 1, 4)).map(() => descend(n, pairs, random));
  const { xs, ys } = runs[cheapest(runs.length, (run) => runs[run].stress)];
  /** @type {(a: number[], b: number[]) => number} */
  const covariance = (a, b) => sum(a.map((value, i) => value * b[i])) - (sum(a) * sum(b)) / n;
  const angle = Math.atan2(2 * covariance(xs, ys), covariance(xs, xs) - covariance(ys, ys)) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [xs.map((x, i) => x * cos + ys[i] * sin), xs.map((x, i) => ys[i] * cos - x * sin)];
}

/**
 * Stochastic descent: one pair after another moves towards its distance, at first all the way and then ever less.
 * @param {number} n
 * @param {{i: number, j: number, wanted: number}[]} pairs
 * @param {() => number} random
 */
function descend(n, pairs, random) {
  const [xs, ys] = [range(n).map(random), range(n).map(random)];
  const first = pairs.reduce((most, { wanted }) => Math.max(most, wanted ** 2), 1);
  let stress = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const rate = first * (LAST_RATE / first) ** (round / (ROUNDS - 1));
    stress = 0;
    for (let left = pairs.length; left > 0; left--) {
      const drawn = Math.floor(random() * left);
      const pair = pairs[drawn];
      pairs[drawn] = pairs[left - 1];
      pairs[left - 1] = pair;
      const { i, j, wanted } = pair;
      const dx = xs[i] - xs[j];
      const dy = ys[i] - ys[j];
      const length = Math.sqrt(dx * dx + dy * dy) || 1;
      const move = (Math.min(rate / wanted ** 2, 1) * (length - wanted)) / 2 / length;
      xs[i] -= move * dx;
      ys[i] -= move * dy;
      xs[j] += move * dx;
      ys[j] += move * dy;
      stress += (length / wanted - 1) ** 2;
    }
  }
  return { xs, ys, stress };
}
