// The two planes of the atlas's figure: the atlas itself, and predicted against measured.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Store } from "../data/store.js" */
/** @import { Viewport } from "./viewport.js" */
import { boxOf, range } from "../base/arrays.js";
import { byId, svg, themeColour } from "../base/dom.js";
import { measured, planeOf, predicted } from "../data/predictions.js";
import { valuesOf } from "../data/variables.js";
import { through } from "../drawing/paths.js";

/**
 * @param {Dataset} data
 * @param {string} plane
 */
export function layPlane(data, plane) {
  const { isAtlas, place } = planeOf(data, plane);
  const points = range(data.count).map(place);
  // Measured and predicted share one range.
  const spanned = isAtlas ? points : points.concat(points.map(([x, y]) => [y, x]));
  const [left, low, right, high] = boxOf(spanned);
  return { isAtlas, points, box: boxOf(spanned, 0.04 * Math.max(right - left, high - low) || 1) };
}

/** @param {Store} store */
export function showPlaneMenu(store) {
  const menu = /** @type {HTMLSelectElement} */ (byId("plane"));
  menu.hidden = planeOf(store.data, "").isAtlas;
  menu.onchange = () => store.update({ plane: menu.value, atlasZoom: "" });
  store.watch(["plane"], ({ plane }) => {
    menu.value = plane === "atlas" ? plane : "";
  });
}

/**
 * The line on which a prediction is right, and the names of the axes.
 * @param {Dataset} data
 * @param {Viewport} view
 */
export function equalityMarks(data, view) {
  const [{ x, y, width, height }, [low, , high], faint] = [view.frame, view.box, themeColour("faint")];
  const name = measured(data)?.title;
  const line = through([low, high].map((end) => view.toPixel([end, end])));
  return [
    svg("path", { d: line, stroke: faint, "stroke-dasharray": "3 3" }),
    svg("text", { x: x + 6, y: y + 13, fill: faint, "font-size": 11 }, [`↑ predicted ${name}`]),
    svg("text", { x: x + width - 4, y: y + height - 6, fill: faint, "font-size": 11, "text-anchor": "end" }, [
      `measured ${name} →`,
    ]),
  ];
}

/**
 * @param {Dataset} data
 * @param {number} graph
 * @param {number} x
 * @returns {Point[]}
 */
export function intervalEnds(data, graph, x) {
  return [predicted(data, "low"), predicted(data, "high")].flatMap((end) =>
    end ? [[x, valuesOf(data, end)[graph]]] : [],
  );
}
