// The panel under the atlas: a graph, or the first of the selection.

/** @import { Store } from "../data/store.js" */
/** @import { Marks } from "../drawing/structure.js" */
/** @import { Sheet } from "./panel.js" */
import { html, replace } from "../base/dom.js";
import { counted, dotted, formatted } from "../base/text.js";
import { showGraph } from "../data/actions.js";
import { hasShares, predictionText, sharesText } from "../data/predictions.js";
import { pinnedToLevel } from "../data/query.js";
import { SELECTING } from "../data/store.js";
import { factsOf } from "../data/variables.js";
import { graphPreview } from "../drawing/previews.js";
import { runningText } from "../drawing/sentence.js";
import { drawGraph } from "../drawing/structure.js";
import { drawingAsSvg, FILE_ROOM } from "../views/saving.js";
import { cliffList, cliffsSheet } from "./cliffs.js";
import { card, copyable, gallery, listRow, note, pagedList, part } from "./lists.js";
import { Panel } from "./panel.js";
import { outcomeFacts } from "./selection.js";

const MOST_INDENTS = 10;
const DRAWING_HEIGHT = 210;

/** @param {Store} store */
export function showGraphPanel(store) {
  const { data } = store;
  // These two follow the vertex, so that the lists keep their place when another is chosen.
  const [drawing, vertexFacts] = [html("div", { id: "drawing" }), html("div", { id: "vertex" })];

  const panel = new Panel(store, "graph");
  store.watch(["graph", "sheet", ...SELECTING], ({ graph, vertex, sheet }) => {
    if (graph < 0) return panel.show(sheet && data.page.prediction ? cliffsSheet(store) : selectionSheet(store));
    panel.show({
      key: String(graph),
      place: { graph, vertex },
      title: `Graph ${data.graphs.ids[graph]}`,
      contents: graphContents(store, drawing, vertexFacts),
      canClose: true,
      picture: () => graphFile(store),
    });
  });
  store.watch(["graph", "vertex", "sheet", "view", "pane", ...SELECTING], ({ graph, vertex }) => {
    if (graph < 0) return;
    drawInto(drawing, store);
    const facts = factsOf(
      data.page.variables.filter(({ per }) => per === "vertex"),
      vertex,
    );
    const score = `outlier score ${(data.vertices.scores[vertex] / 10).toFixed(1)}`;
    const text = vertex >= 0 && dotted(data.label(vertex), score, ...facts.map((fact) => fact.join(": ")));
    replace(vertexFacts, [text && note(html("b", {}, `Vertex ${data.vertexName(vertex)}`), ` ${text}`)]);
  });
}

/**
 * A vertex takes the map to its unit.
 * @param {Store} store
 * @param {number} vertex
 */
function chooseVertex(store, vertex) {
  store.update({ vertex, unit: store.data.levels[store.state.level].winners[vertex], from: -1, region: -1 });
}

/**
 * @param {Store} store
 * @returns {Sheet}
 */
function selectionSheet(store) {
  const { data, state, selection } = store;
  const { lasso, lassoPlane } = state;
  const place = { graph: -1, vertex: -1, sheet: "", find: pinnedToLevel(data, state), lasso, lassoPlane };
  if (store.hasSelection) {
    const contents = [
      note(dotted(selection.meaning, ...outcomeFacts(store, selection.graphs))),
      gallery(selection.graphs, (graph) => graphCard(store, graph, "")),
    ];
    return { key: "", place, title: `${counted(selection.graphs.length, "graph")} selected`, contents };
  }
  const hint = note("Each graph is a point, among similar ones. Choose one, or lasso several.");
  /** @param {number} graph */
  const draw = (graph) => {
    const own = graphCard(store, graph, "", { cause: data.cause(graph) });
    own.querySelector("b")?.after(html("span", { class: "why" }, data.reason(graph)));
    return own;
  };
  if (!data.unusual.length) return { key: "", place, title: "No graph is unusual", contents: [hint] };
  return {
    key: "",
    place,
    title: counted(data.unusual.length, "unusual graph"),
    contents: [hint, gallery(data.unusual, draw)],
  };
}

/**
 * @param {Store} store
 * @param {number} graph
 * @param {string} remark
 * @param {Marks} marks
 */
function graphCard(store, graph, remark, marks = {}) {
  const { data } = store;
  return card(
    graphPreview(data, graph, { isPainted: marks.cause === undefined, ...marks }),
    data.graphName(graph),
    dotted(data.outcome(graph), predictionText(data, graph), remark),
    () => showGraph(store, graph),
  );
}

/**
 * Of the graph that is shown.
 * @param {Store} store
 * @returns {Marks}
 */
function marksOf({ data, state: { graph, vertex, level } }) {
  const cause = data.oddVertex(graph);
  return vertex < 0
    ? { cause, isPainted: hasShares(data, graph) }
    : { cause, focus: vertex, seen: data.seen(level, vertex) };
}

/** @param {Store} store */
function graphFile(store) {
  const { data } = store;
  const { graph, vertex, level } = store.state;
  const marks = marksOf(store);
  const unit = vertex >= 0 && data.lattice.name(data.levels[level].winners[vertex]);
  const captions = [
    dotted(data.graphs.ids[graph], data.outcome(graph)),
    data.smiles(graph),
    predictionText(data, graph, true),
    marks.isPainted && sharesText(data, graph),
    marks.cause !== undefined && `Ringed: ${data.reason(graph)}`,
    unit && `Marked: vertex ${data.vertexName(vertex)}, and what its unit ${unit} sees`,
  ];
  return drawingAsSvg(captions, drawGraph(data, graph, marks, FILE_ROOM).picture);
}

/**
 * @param {Store} store
 * @param {HTMLElement} drawing
 * @param {HTMLElement} vertexFacts
 */
function graphContents(store, drawing, vertexFacts) {
  const { data } = store;
  const { graph, level } = store.state;
  const { winners, regionOfGraph } = data.levels[level];
  /** @param {[number, number]} entry */
  const line = ([row, depth]) => {
    const word = data.page.kind === "sentence" && data.text(row);
    return listRow(
      word || data.shortLabel(row),
      dotted(word && data.label(row), data.vertexName(row)),
      data.lattice.name(winners[row]),
      {
        style: `padding-left: ${6 + 11 * Math.min(depth, MOST_INDENTS)}px`,
        onclick: () => chooseVertex(store, row),
      },
    );
  };
  const facts = [
    data.outcome(graph),
    counted(data.graphs.sizes[graph], "vertex"),
    `main region ${regionOfGraph[graph]}`,
    `outlier score ${formatted(data.graphs.scores[graph])}${data.graphs.ordinary[graph] ? ", ordinary" : ""}`,
  ];
  const attributes = factsOf(
    data.page.variables.filter(({ key }) => key.startsWith("graph:") && key !== `graph:${data.page.smiles}`),
    graph,
  );
  const nearest = data.nearest(graph);
  const cliffs = data.page.prediction?.cliffs.filter(({ high, low }) => high === graph || low === graph) ?? [];
  return [
    html("p", { class: "facts" }, ...facts.map((fact) => fact && html("span", {}, fact))),
    data.page.prediction?.per === "graph" && html("p", { class: "finding" }, predictionText(data, graph, true)),
    drawing,
    vertexFacts,
    !data.graphs.ordinary[graph] &&
      part(
        "Unusual, where it is ringed in red",
        html("p", { class: "reason" }, data.reason(graph)),
        line([data.cause(graph), 0]),
      ),
    cliffs.length > 0 && part("Its activity cliffs", cliffList(store, cliffs)),
    nearest.length > 0 &&
      part(
        "Nearest graphs",
        gallery(nearest, (other) =>
          graphCard(store, other.graph, `similarity ${other.similarity.toFixed(2)}`, { like: graph }),
        ),
      ),
    attributes.length > 0 &&
      part(
        "Attributes",
        pagedList(attributes, ([name, value]) => listRow(name, "", value), { first: 12 }),
      ),
    part("Vertices and their units", pagedList(data.walk(graph), line, { first: 12 })),
  ];
}

/**
 * @param {HTMLElement} drawing
 * @param {Store} store
 */
function drawInto(drawing, store) {
  const { data } = store;
  const [{ graph, view }, marks] = [store.state, marksOf(store)];
  const height = (view === "atlas" ? 1.6 : 1) * DRAWING_HEIGHT;
  const { picture, drawn } = drawGraph(data, graph, marks, [(drawing.clientWidth || 360) - 4, height]);
  picture.onclick = ({ target }) => {
    const row = /** @type {Element} */ (target).closest("[data-row]")?.getAttribute("data-row");
    if (row) chooseVertex(store, Number(row));
  };
  const name = `Drawing of graph ${data.graphs.ids[graph]}; its vertices are listed below`;
  const frame = html(
    "div",
    { class: "frame", role: "img", "aria-label": name, tabindex: 0, style: `max-height: ${1.35 * height}px` },
    picture,
  );
  const size = data.graphs.sizes[graph];
  replace(drawing, [
    data.page.kind === "sentence" && html("p", {}, runningText(data, graph, marks)),
    frame,
    marks.isPainted && note(sharesText(data, graph)),
    data.smiles(graph) && html("p", { class: "smiles" }, copyable(data.smiles(graph))),
    drawn < size &&
      note(
        `Drawn: the ${formatted(drawn)} of ${counted(size, "vertex")} that are nearest to the ${(marks.focus ?? marks.cause) === undefined ? "first" : "marked one"}.`,
      ),
  ]);
  const marked = (picture.querySelector(".focus") ?? picture.querySelector(".cause"))?.getBoundingClientRect();
  const { left, top, width, height: shown } = frame.getBoundingClientRect();
  if (marked)
    frame.scrollTo(marked.x + marked.width / 2 - left - width / 2, marked.y + marked.height / 2 - top - shown / 2);
}
