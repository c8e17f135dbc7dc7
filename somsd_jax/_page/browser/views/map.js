// The map of the parts: a cell for each unit.

/** @import { Store } from "../data/store.js" */
/** @import { MapMarks } from "./marks.js" */
/** @import { Viewport } from "./viewport.js" */
import { cheapest } from "../base/arrays.js";
import { announce, byId, html, svg, themeColour } from "../base/dom.js";
import { counted, dotted } from "../base/text.js";
import { showUnit } from "../data/actions.js";
import { mapColourings } from "../data/colourings.js";
import { entriesAt } from "../data/dataset.js";
import { through } from "../drawing/paths.js";
import { memberPreview } from "../drawing/previews.js";
import { Figure } from "./figure.js";
import { regionLabels, selectionMarks, traceMarks } from "./marks.js";

const FADED = 0.35;

/** @param {Store} store */
export function showMap(store) {
  const { data } = store;
  const { lattice } = data;
  const cells = lattice.units.map((unit) => {
    const corners = lattice.outline(unit, 0.95).map((corner) => corner.map((length) => length.toFixed(3)));
    return svg("polygon", { points: corners.join(" "), "data-unit": unit });
  });
  const layer = svg("g", { class: "cells" }, cells);
  /** @type {MapMarks | null} */
  let marks = null;
  /** @type {ReturnType<typeof lattice.borders>} */
  let borders = [];

  const figure = new Figure(store, "map", {
    box: lattice.box,
    choices: (level) => mapColourings(data, level),
    itemAt: (view, pixel) => lattice.at(view.toPlane(pixel)),
    choose: (unit) => unit >= 0 && showUnit(store, unit),
    backdrop: layer,
    draw,
    tip,
    step,
    chosen: (next, before) => chosenUnits(next, before).map((unit) => lattice.positions[unit]),
  });

  store.watch(["level"], ({ level }) => {
    borders = lattice.borders(data.levels[level].regionOfUnit);
  });
  store.watch(["level", "colour", "only", "theme"], fill);
  store.watch(["level", "colour", "only", "theme", "graph", "find", "lasso"], mark);
  store.watch(["unit", "region", "level", "colour"], ({ unit }) => {
    // A finger gets no tip.
    byId("unit-value").textContent = unit < 0 ? "" : dotted(`Unit ${lattice.name(unit)}`, figure.valueText(unit));
    figure.redraw();
  });

  /** @param {State} state */
  function fill({ level, only }) {
    const { colouring, scale } = figure;
    const { hits } = data.levels[level];
    cells.forEach((cell, unit) => {
      const value = colouring.values[unit];
      cell.setAttribute("fill", scale.colour(only < 0 || !colouring.names || value === only ? value : NaN));
      cell.setAttribute("fill-opacity", colouring.isRegions && !hits[unit] ? "0.4" : "1");
    });
  }

  /** @param {State} state */
  function mark({ level, graph, only }) {
    const isFaded = graph >= 0 || store.hasSelection;
    if (graph >= 0) marks = traceMarks(data, level, graph);
    else if (store.hasSelection) marks = selectionMarks(data, level, store.selection.graphs);
    else marks = figure.colouring.isRegions ? regionLabels(data, level, borders) : null;
    layer.setAttribute("opacity", String(isFaded ? FADED : 1));
    figure.showLegend(marks?.keys ?? [], isFaded ? FADED : 1, only, (value) => store.update({ only: value }));
    figure.redraw();
  }

  /** @param {Viewport} view */
  function draw(view) {
    const { unit, region } = store.state;
    /** @param {Point[]} points */
    const path = (points) => through(points.map(view.toPixel));
    /** @type {(d: string, colour: string, width: number, opacity?: number) => Child} */
    const line = (d, colour, width, opacity = 1) =>
      d &&
      svg("path", {
        d,
        fill: "none",
        stroke: themeColour(colour),
        "stroke-width": width,
        "stroke-linecap": "round",
        "stroke-linejoin": "round",
        opacity,
      });
    const chosen = unit >= 0 ? [lattice.outline(unit, Math.max(1, 10 / view.scale))] : [];
    const outline = [
      ...chosen.map((corners) => `${path(corners)}z`),
      ...borders.filter(({ group }) => group === region).map(({ ends }) => path(ends)),
    ].join("");
    return [
      svg("svg", view.window, [
        line(borders.map(({ ends }) => path(ends)).join(""), "ink", 0.8, 0.3),
        ...(marks?.draw(view) ?? []),
        line(outline, "surface", 5.5),
        line(outline, "accent", 2.5),
      ]),
      lattice.axes && view.axes(lattice.axes, 1),
    ];
  }

  /** @param {number} unit */
  function summary(unit) {
    const hits = counted(data.levels[store.state.level].hits[unit], "hit");
    return [dotted(`Unit ${lattice.name(unit)}`, hits), figure.valueText(unit)];
  }

  /** @param {number} unit */
  function tip(unit) {
    const { level } = store.state;
    const [[name, value], [typical]] = [summary(unit), entriesAt(data.levels[level].typical, unit)];
    return [html("b", {}, name), html("span", {}, value), ...(typical ? memberPreview(data, level, typical[0]) : [])];
  }

  /** @type {(direction: Point, isFar: boolean) => void} */
  function step(direction, isFar) {
    const { hits } = data.levels[store.state.level];
    const unit =
      store.state.unit < 0
        ? cheapest(hits.length, (own) => -hits[own])
        : lattice.next(store.state.unit, direction, (own) => !isFar || hits[own] > 0);
    store.update({ unit, from: -1, region: -1, pane: "unit" }, "keys");
    announce(dotted(...summary(unit)));
  }

  /** @type {(next: State, before: State) => number[]} */
  function chosenUnits({ level, unit, region, graph, vertex }, before) {
    const { winners, regionOfUnit } = data.levels[level];
    if (unit >= 0 && unit !== before.unit) return [unit];
    if (region >= 0 && region !== before.region) return lattice.units.filter((own) => regionOfUnit[own] === region);
    if (vertex >= 0 && vertex !== before.vertex) return [winners[vertex]];
    return graph >= 0 && graph !== before.graph ? data.rows(graph).map((row) => winners[row]) : [];
  }
}
