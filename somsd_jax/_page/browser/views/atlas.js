// The atlas: a point for each graph. The points go on a canvas, as a page is slow with 50,000 elements.

/** @import { Store } from "../data/store.js" */
/** @import { Viewport } from "./viewport.js" */
import { cheapest, clamp, detour, range } from "../base/arrays.js";
import { announce, html, svg, themeColour } from "../base/dom.js";
import { dotted } from "../base/text.js";
import { closePanel, select, showGraph } from "../data/actions.js";
import { atlasColourings } from "../data/colourings.js";
import { predictionText } from "../data/predictions.js";
import { cornersOf } from "../data/search.js";
import { through } from "../drawing/paths.js";
import { graphPreview } from "../drawing/previews.js";
import { Figure } from "./figure.js";
import { equalityMarks, intervalEnds, layPlane, showPlaneMenu } from "./planes.js";

/** @typedef {{graphs: number[], size: number, opacity: number, colour?: string, outline?: string}} PointLayer */

const MOST_CORNERS = 40;
/** More would hide each other's colours. */
const MOST_RINGS = 300;
/** Below this radius a square looks the same as a disc, and is drawn many times faster. */
const LEAST_ROUND = 1.8;

/** @param {Store} store */
export function showAtlas(store) {
  const { data } = store;
  let { isAtlas, points, box } = layPlane(data, store.state.plane);
  store.watch(["plane"], ({ plane }) => {
    ({ isAtlas, points, box } = layPlane(data, plane));
  });
  showPlaneMenu(store);
  // Data is often sorted by class, and the last would cover the others.
  const shuffled = range(data.count).sort((a, b) => ((a * 0.618034) % 1) - ((b * 0.618034) % 1));
  const canvas = html("canvas");
  /** @type {PointLayer[]} */
  let layers = [];
  /** @type {string[]} */
  let colours = [];
  /** @type {Point[] | null} */
  let unfinished = null;
  /** @type {{graph: number}[]} */
  let nearest = [];
  let paintedFor = "";

  const isPlaced = (/** @type {number} */ graph) => !Number.isNaN(points[graph][0]);

  const figure = new Figure(store, "atlas", {
    get box() {
      return box;
    },
    usual: () => (isAtlas ? ["prediction:error", "prediction:value"] : ["prediction:familiarity"]),
    title: () => (isAtlas ? "" : "predicted against measured"),
    choices: (level) => atlasColourings(data, level),
    choose: (graph) => (graph < 0 ? closePanel(store, "graph") : showGraph(store, graph)),
    tip: (graph) => [
      html("b", {}, data.graphs.ids[graph]),
      html("span", {}, figure.valueText(graph)),
      html("small", {}, dotted(data.outcome(graph), predictionText(data, graph))),
      ...graphPreview(data, graph, { isPainted: true }),
    ],
    itemAt,
    draw,
    step,
    lasso,
    chosen: (next, before) =>
      chosenGraphs(next, before)
        .filter(isPlaced)
        .map((graph) => points[graph]),
  });
  figure.plot.prepend(canvas);
  store.watch(["level", "atlasColour", "theme", "unit", "find", "lasso", "lassoPlane", "plane"], arrange);
  store.watch(["level", "atlasColour", "theme", "unit", "find", "lasso", "lassoPlane", "plane", "graph"], explain);
  store.watch(["graph"], ({ graph }) => {
    nearest = graph < 0 ? [] : data.nearest(graph);
  });

  /** @param {State} state */
  function arrange({ level, unit }) {
    const { colouring, scale } = figure;
    const held = new Set(unit >= 0 ? data.holders(level, unit) : []);
    const lit = store.hasSelection ? new Set(store.selection.graphs) : unit >= 0 ? held : null;
    const [ink, grey] = [themeColour("ink"), themeColour("unlit")];
    const isRinged = held.size <= MOST_RINGS || store.hasSelection;
    colours = range(data.count).map((graph) => scale.colour(colouring.values[graph]));
    layers = [
      { graphs: lit ? shuffled.filter((graph) => !lit.has(graph)) : [], size: 0.8, opacity: 1, colour: grey },
      { graphs: shuffled.filter((graph) => (!lit || lit.has(graph)) && !held.has(graph)), size: 1, opacity: 0.85 },
      { graphs: shuffled.filter((graph) => held.has(graph)), size: 1.2, opacity: 1, outline: isRinged ? ink : "" },
    ];
    paintedFor = "";
  }

  /** @param {State} state */
  function explain({ unit, graph, find }) {
    const { colouring, scale } = figure;
    const [ink, [unlit, , held]] = [themeColour("ink"), layers];
    /** @type {Key[]} */
    const keys = [];
    const name = `unit ${data.lattice.name(unit)}`;
    const others = store.hasSelection ? "not selected" : `not on ${name}`;
    if (unit >= 0 && held.outline) keys.push({ text: `on ${name}`, colour: ink, shape: "ring" });
    if (unlit.graphs.length) keys.push({ text: others, colour: themeColour("unlit"), shape: "dot" });
    if (graph >= 0 && data.count > 1)
      keys.push({ text: isAtlas ? "to the nearest graphs" : "its 90% interval", colour: ink, shape: "line" });
    const query = (/** @type {number} */ value) =>
      `${colouring.title}: ${colouring.isRegions ? value : colouring.names?.[value]}`;
    const picked = scale.keys.find(({ value }) => value !== undefined && query(value) === find)?.value ?? -1;
    figure.showLegend(keys, 1, picked, (value) => select(store, { find: value < 0 ? "" : query(value) }));
    figure.redraw();
  }

  /** @param {Viewport} view */
  function radiusIn({ frame, factor }) {
    return clamp(0.22 * Math.sqrt((frame.width * frame.height) / data.count) * Math.sqrt(factor), 1, 5);
  }

  /**
   * @param {Viewport} view
   * @param {(x: number, y: number, radius: number, colour: string, layer: PointLayer) => void} draw
   */
  function eachPoint(view, draw) {
    for (const layer of layers) {
      const least = layer.graphs.length <= MOST_RINGS ? 3.2 : LEAST_ROUND;
      const radius = Math.max(
        layer.size * radiusIn(view),
        layer.outline || (store.hasSelection && !layer.colour) ? least : 0,
      );
      for (const graph of layer.graphs) {
        const pixel = view.toPixel(points[graph]);
        if (view.shows(pixel)) draw(pixel[0], pixel[1], radius, layer.colour ?? colours[graph], layer);
      }
    }
  }

  /** @param {Viewport} view */
  function paint(view) {
    [canvas.width, canvas.height] = view.size.map((length) => Math.round(length * devicePixelRatio));
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    eachPoint(view, (x, y, radius, colour, { opacity, outline }) => {
      [pen.fillStyle, pen.globalAlpha] = [colour, opacity];
      if (radius < LEAST_ROUND) return pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
      if (!outline) return;
      [pen.strokeStyle, pen.lineWidth] = [outline, radius / 4];
      pen.stroke();
    });
  }

  /** @type {(view: Viewport, isForFile: boolean) => Child[]} */
  function draw(view, isForFile) {
    /** @type {Child[]} */
    const discs = [];
    const wanted = [view.size, view.transform, devicePixelRatio].join();
    if (isForFile) {
      eachPoint(view, (x, y, r, fill, { opacity, outline }) => {
        const rim = outline ? { stroke: outline, "stroke-width": r / 4 } : {};
        discs.push(
          svg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: r.toFixed(1), fill, "fill-opacity": opacity, ...rim }),
        );
      });
    } else if (paintedFor !== wanted) {
      paint(view);
      paintedFor = wanted;
    }
    const { lasso: drawn, lassoPlane, plane } = store.state;
    const corners = (unfinished ?? cornersOf(lassoPlane === plane ? drawn : "")).map(view.toPixel);
    const look = {
      fill: themeColour("accent"),
      "fill-opacity": 0.07,
      stroke: themeColour("accent"),
      "stroke-dasharray": "4 3",
    };
    const loop = corners.length > 0 && svg("path", { d: `${through(corners)}z`, ...look });
    return [
      svg("svg", view.window, [...(isAtlas ? [] : equalityMarks(data, view)), ...discs, loop, ...chosenMarks(view)]),
      view.axes([1, 1], 0),
    ];
  }

  /**
   * A ring on the graph that is shown, and a line to each of its nearest, or along its interval.
   * @param {Viewport} view
   */
  function chosenMarks(view) {
    const { graph } = store.state;
    if (graph < 0 || !isPlaced(graph)) return [];
    const [cx, cy] = view.toPixel(points[graph]);
    const ends = isAtlas ? nearest.map((other) => points[other.graph]) : intervalEnds(data, graph, points[graph][0]);
    const lines = ends.map((end) => through([[cx, cy], view.toPixel(end)]));
    const ring = { cx, cy, r: radiusIn(view) + 5, fill: "none" };
    return [
      svg("path", { d: lines.join(""), stroke: themeColour("ink"), opacity: 0.6 }),
      svg("circle", { ...ring, stroke: themeColour("surface"), "stroke-width": 5.5 }),
      svg("circle", { ...ring, class: "chosen", stroke: themeColour("accent"), "stroke-width": 2.5 }),
    ];
  }

  /** @type {(view: Viewport, pixel: Point, isTouch: boolean) => number} */
  function itemAt(view, pixel, isTouch) {
    const [[x, y], reach] = [view.toPlane(pixel), (isTouch ? 22 : 10) / view.scale];
    const squared = (/** @type {number} */ graph) => (points[graph][0] - x) ** 2 + (points[graph][1] - y) ** 2;
    // Equal graphs lie on one another, and the one on top is meant. So the layers go from the top.
    const stacked = layers.flatMap(({ graphs }) => graphs).reverse();
    return stacked[cheapest(stacked.length, (i) => squared(stacked[i]), reach ** 2)] ?? -1;
  }

  /** @type {(next: State, before: State) => number[]} */
  function chosenGraphs({ graph, find, unit, level }, before) {
    if (graph >= 0) return graph === before.graph ? [] : [graph];
    if (find && find !== before.find) return store.selection.graphs;
    return unit >= 0 && unit !== before.unit ? data.holders(level, unit) : [];
  }

  /** @param {Point} direction */
  function step(direction) {
    const { graph } = store.state;
    const isFree = graph < 0 || !isPlaced(graph);
    /** @type {Point} */
    const from = isFree ? [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2] : points[graph];
    const next = cheapest(data.count, (other) => detour(from, points[other], direction, isFree ? -Infinity : 0));
    if (next < 0) return;
    store.update({ graph: next, vertex: -1, pane: "graph" }, "keys");
    announce(dotted(`Graph ${data.graphs.ids[next]}`, figure.valueText(next)));
  }

  /** @type {(corners: Point[], isDone: boolean) => void} */
  function lasso(corners, isDone) {
    unfinished = isDone ? null : corners;
    figure.redraw();
    if (!isDone) return;
    // The address holds the lasso, so it gets few corners and digits.
    const kept = corners.filter((_, i) => i % Math.ceil(corners.length / MOST_CORNERS) === 0);
    const digits = clamp(Math.ceil(Math.log10(figure.view.scale)) + 1, 0, 10);
    select(store, {
      lassoPlane: store.state.plane,
      lasso: kept
        .flat()
        .map((length) => Number(length.toFixed(digits)))
        .join(),
    });
  }
}
