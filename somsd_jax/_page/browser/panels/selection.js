// The list of graphs: finding them, and saving those selected.

/** @import { Store } from "../data/store.js" */
import { byId, replace } from "../base/dom.js";
import { asCsv, download } from "../base/files.js";
import { counted, shortened } from "../base/text.js";
import { select, showGraph } from "../data/actions.js";
import { textAt } from "../data/dataset.js";
import { valuesOf, variablesOf } from "../data/variables.js";
import { link, listRow, note, pagedList } from "./lists.js";

/** @param {Store} store */
export function showSelection(store) {
  const { data } = store;
  const [field, list] = [/** @type {HTMLInputElement} */ (byId("find")), byId("graph-list")];

  field.oninput = () => select(store, { find: field.value }, "find");
  field.onkeydown = (event) => {
    const first = list.querySelector("button");
    if (event.key === "Enter") first?.click();
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    first?.focus();
  };
  byId("clear").onclick = () => {
    select(store, { find: "", lasso: "" });
    field.focus();
  };
  byId("save").onclick = () => download("graphs.csv", asCsv(selectionTable(store)));

  /** @param {number} graph */
  function draw(graph) {
    const words = data.page.kind === "sentence" && shortened(data.sentence(graph), 80);
    const remark = words || data.className(graph);
    return listRow(data.graphName(graph), remark, data.graphs.scores[graph].toFixed(1), {
      class: words ? "two-lines" : "",
      "data-graph": graph,
      "aria-current": graph === store.state.graph,
      onclick: () => showGraph(store, graph),
    });
  }

  store.watch(["find", "lasso", "level"], ({ find, lasso }) => {
    const { selection } = store;
    if (field.value !== find) field.value = find;
    byId("found").textContent = `${counted(selection.length, "graph")}${lasso ? " in the lasso" : ""}`;
    byId("clear").hidden = !store.hasSelection;
    const namesake = data.graphs.ids.indexOf(find.trim());
    const isLeftOut = namesake >= 0 && !selection.includes(namesake);
    replace(byId("also"), [
      isLeftOut && link(`Show the graph with the id ${find.trim()}`, () => showGraph(store, namesake)),
    ]);
    replace(list, [
      selection.length
        ? pagedList(selection, draw)
        : note("Try an id, a class, a word, or a test such as “vertices > 20”."),
    ]);
    list.scrollTop = 0;
  });
  store.watch(["graph"], ({ graph }) => {
    for (const row of list.querySelectorAll("button")) row.ariaCurrent = String(row.dataset.graph === String(graph));
  });
  const sample = `This page holds a sample of ${counted(data.count, "graph")}. Write it with more megabytes for all.`;
  if (data.isSample) byId("sample").textContent = sample;
}

/**
 * A row for each selected graph, in the data's order.
 * @param {Store} store
 */
function selectionTable({ data, selection, state }) {
  const variables = variablesOf(data, state.level).filter(({ per }) => per === "graph");
  const own = ["class", "cluster", "score", "size", "target:graph"];
  const titles = variables.map(({ key, title }) => (own.includes(key) ? title.toLowerCase() : title));
  const columns = variables.map((variable) => valuesOf(data, variable));
  const rows = selection
    .toSorted((a, b) => a - b)
    .map((graph) => [
      data.graphs.ids[graph],
      ...data.place(graph).map((length) => Number(length.toPrecision(7))),
      ...variables.map(({ key, names }, i) =>
        names && key !== "cluster" ? (names[columns[i][graph]] ?? "") : columns[i][graph],
      ),
      data.vertexId(data.cause(graph)),
      textAt(data.graphs.reasons, graph),
    ]);
  return [["graph", "x", "y", ...titles, "unusual vertex", "reason"], ...rows];
}
