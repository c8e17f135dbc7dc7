// The panel under the atlas: a graph, or the first of the selection.

/** @import { Store } from "../data/store.js" */
import { byId, html, replace } from "../base/dom.js";
import { counted, dotted, formatted } from "../base/text.js";
import { showGraph } from "../data/actions.js";
import { textAt } from "../data/dataset.js";
import { factsOf } from "../data/variables.js";
import { graphPreview, smilesLine } from "../drawing/previews.js";
import { runningText } from "../drawing/sentence.js";
import { drawGraph } from "../drawing/structure.js";
import { card, fillPanel, gallery, listRow, note, pagedList, part } from "./lists.js";

const MOST_INDENTS = 10;
const DRAWING_HEIGHT = 210;

/** @param {Store} store */
export function showGraphPanel(store) {
  const { data } = store;
  // These two follow the vertex, so that the lists keep their place when another is chosen.
  const [drawing, vertexFacts] = [html("div", { id: "drawing" }), html("div", { id: "vertex" })];

  store.watch(["level", "graph", "find", "lasso"], ({ graph }) => {
    if (graph < 0) {
      const title = store.hasSelection
        ? `${counted(store.selection.length, "graph")} selected`
        : "The most unusual graphs";
      return fillPanel(byId("graph"), title, null, selectionContents(store));
    }
    const close = () => store.update({ graph: -1, vertex: -1 });
    fillPanel(byId("graph"), `Graph ${data.graphs.ids[graph]}`, close, graphContents(store, drawing, vertexFacts));
  });
  store.watch(["level", "graph", "vertex", "view", "find", "lasso"], ({ graph, vertex }) => {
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

/** @param {Store} store */
function selectionContents(store) {
  const { data } = store;
  /** @param {number} graph */
  const draw = (graph) => graphCard(store, graph, `score ${data.graphs.scores[graph].toFixed(1)}`);
  const hint = "Each graph is a point, among similar ones. Choose one, or lasso several.";
  return [!store.hasSelection && note(hint), gallery(store.selection, draw)];
}

/**
 * @param {Store} store
 * @param {number} graph
 * @param {string} remark
 */
function graphCard(store, graph, remark) {
  const { data } = store;
  return card(graphPreview(data, graph), data.graphName(graph), dotted(data.outcome(graph), remark), () =>
    showGraph(store, graph),
  );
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
    `region ${regionOfGraph[graph]}`,
    `outlier score ${data.graphs.scores[graph].toFixed(1)}`,
  ];
  const attributes = factsOf(
    data.page.variables.filter(({ per, key }) => per === "graph" && key !== `graph:${data.page.smiles}`),
    graph,
  );
  const nearest = data.nearest(graph);
  return [
    html("p", { class: "facts" }, ...facts.map((fact) => fact && html("span", {}, fact))),
    drawing,
    vertexFacts,
    part(
      "Most unusual vertex, ringed in red",
      line([data.cause(graph), 0]),
      html("p", { class: "reason" }, textAt(data.graphs.reasons, graph)),
    ),
    nearest.length > 0 &&
      part(
        "Nearest graphs",
        gallery(nearest, (other) => graphCard(store, other.graph, `similarity ${other.similarity.toFixed(2)}`)),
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
  const { graph, vertex, level, view } = store.state;
  const seen = vertex < 0 ? undefined : data.seen(level, vertex);
  const marks = { cause: data.cause(graph), seen, focus: vertex < 0 ? undefined : vertex };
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
    data.page.kind === "sentence" && html("p", {}, runningText(data, graph, seen, vertex)),
    frame,
    smilesLine(data, graph),
    drawn < size &&
      note(`Drawn: the ${formatted(drawn)} of ${counted(size, "vertex")} that are nearest to the marked one.`),
  ]);
  const marked = (picture.querySelector(".focus") ?? picture.querySelector(".cause"))?.getBoundingClientRect();
  const { left, top, width, height: shown } = frame.getBoundingClientRect();
  if (marked)
    frame.scrollTo(marked.x + marked.width / 2 - left - width / 2, marked.y + marked.height / 2 - top - shown / 2);
}
