// What is drawn over the map's cells. Each kind of mark has a drawing and the keys that explain it.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Viewport } from "./viewport.js" */
import { cheapest, clamp, extent, grouped } from "../base/arrays.js";
import { svg, themeColour } from "../base/dom.js";
import { formatted, shortened, widthOf } from "../base/text.js";
import { arrowHead, through, towards } from "../drawing/paths.js";

/** @typedef {{keys: Key[], draw: (view: Viewport) => Child[]}} MapMarks */

const MOST_LINKS = 1500;
/** A name needs so many times more room across than up. */
const NAME_SHAPE = 3;

/**
 * A dot on each unit that wins a vertex of the graph, and a line for each edge, from the parent's unit to the child's.
 * @param {Dataset} data
 * @param {number} level
 * @param {number} graph
 * @returns {MapMarks}
 */
export function traceMarks(data, level, graph) {
  const [{ winners }, { lattice }, { directed }, rows] = [data.levels[level], data, data.page, data.rows(graph)];
  const pairs = data.edgesAmong(rows).map(({ from, to }) => [winners[from], winners[to]]);
  const links = [...new Map(pairs.filter(([from, to]) => from !== to).map((pair) => [pair.join(), pair])).values()];
  const ways = links.slice(0, MOST_LINKS).flatMap(([from, to]) => lattice.shortestWay(from, to));
  const roots = new Set(rows.filter((row) => data.isRoot(row)).map((row) => winners[row]));
  const [ink, mark] = [themeColour("ink"), themeColour("mark")];
  const some = links.length > MOST_LINKS ? ` (${formatted(MOST_LINKS)} of ${formatted(links.length)})` : "";
  /** @type {Key[]} */
  const keys = [
    { text: "the graph's units", colour: ink, shape: "dot" },
    { text: `its edges${some}`, colour: ink, shape: "line" },
  ];
  if (roots.size) keys.splice(1, 0, { text: "its root", colour: mark, shape: "dot" });

  /** @param {Viewport} view */
  function draw(view) {
    const radius = clamp(0.3 * view.scale, 3.2, 7);
    const lines = ways.map((way) => way.map(view.toPixel));
    const heads = directed ? lines.map(([from, to]) => arrowHead(from, towards(to, from, radius))) : [];
    const dots = [...new Set(rows.map((row) => winners[row]))].map((unit) =>
      dot(view, data, unit, radius, roots.has(unit) ? mark : ink),
    );
    return [
      svg("path", { class: "links", d: lines.map(through).join(""), stroke: ink, fill: "none", opacity: 0.55 }),
      svg("path", { d: heads.join(""), fill: ink, opacity: 0.75 }),
      svg("g", { class: "trace", stroke: themeColour("surface") }, dots),
    ];
  }
  return { keys, draw };
}

/**
 * A dot on each unit that wins a vertex of the graphs, the larger the more it wins.
 * @param {Dataset} data
 * @param {number} level
 * @param {number[]} graphs
 * @returns {MapMarks}
 */
export function selectionMarks(data, level, graphs) {
  const [{ winners }, hits, ink] = [data.levels[level], data.lattice.units.map(() => 0), themeColour("ink")];
  for (const graph of graphs)
    for (let row = data.offsets[graph]; row < data.offsets[graph + 1]; row++) hits[winners[row]]++;
  const [, most] = extent(hits);
  /** @param {Viewport} view */
  function draw(view) {
    const radius = (/** @type {number} */ unit) =>
      Math.max(0.5 * view.scale, 4) * (0.25 + 0.75 * Math.sqrt(hits[unit] / most));
    const dots = data.lattice.units
      .filter((unit) => hits[unit])
      .map((unit) => dot(view, data, unit, radius(unit), ink));
    return [svg("g", { class: "selected" }, dots)];
  }
  return { keys: [{ text: "the selection's units, by hits", colour: ink, shape: "dot" }], draw };
}

/** @type {(view: Viewport, data: Dataset, unit: number, r: number, fill: string) => SVGElement} */
function dot(view, data, unit, r, fill) {
  const [cx, cy] = view.toPixel(data.lattice.positions[unit]);
  return svg("circle", { cx, cy, r, fill, "data-unit": unit });
}

/**
 * Each region's name, where the region is roomiest. Where the name would reach into another, only the number stands.
 * @param {Dataset} data
 * @param {number} level
 * @param {{group: number, ends: Point[]}[]} borders
 * @returns {MapMarks}
 */
export function regionLabels(data, level, borders) {
  const { regions, regionOfUnit } = data.levels[level];
  const [unitsOf, sidesOf] = [grouped(regionOfUnit, regions.length), Map.groupBy(borders, ({ group }) => group)];
  const labels = regions.flatMap(({ name }, region) => {
    const points = Array.from(unitsOf(region), (unit) => data.lattice.positions[unit]);
    const rim = (sidesOf.get(region) ?? []).map(({ ends: [a, b] }) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2]);
    const room = (/** @type {Point} */ [x, y]) =>
      rim.reduce((least, own) => Math.min(least, ((own[0] - x) / NAME_SHAPE) ** 2 + (own[1] - y) ** 2), Infinity);
    return rim.length ? [{ name, region, rim, middle: points[cheapest(points.length, (i) => -room(points[i]))] }] : [];
  });

  /** @param {Viewport} view */
  function draw(view) {
    const [ink, surface] = [themeColour("ink"), themeColour("surface")];
    const texts = labels.flatMap(({ name, region, rim, middle }) => {
      const beside = rim.filter(([, y]) => Math.abs(y - middle[1]) < Math.max(6 / view.scale, 0.3));
      const [room] = extent(beside.map(([x]) => Math.abs(x - middle[0]) * view.scale));
      const choices = [...[22, 14, 8].map((most) => `${region} · ${shortened(name, most)}`), String(region)];
      const text = choices.find((own) => widthOf(own) / 2 <= room + 3) ?? String(region);
      const [[x, y], half] = [view.toPixel(middle), widthOf(text) / 2];
      return [
        svg("rect", {
          x: x - half - 1,
          y: y - 7,
          width: 2 * half + 2,
          height: 14,
          rx: 4,
          fill: surface,
          opacity: 0.85,
        }),
        svg("text", { x, y: y + 4, fill: ink, "data-region": region }, [text]),
      ];
    });
    return [svg("g", { class: "names", "font-size": 11, "text-anchor": "middle" }, texts)];
  }
  return { keys: [], draw };
}
