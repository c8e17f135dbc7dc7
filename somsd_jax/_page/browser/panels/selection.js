// The list of graphs: finding them, and saving those selected.

/** @import { Store } from "../data/store.js" */
import { commonest, extent, sum } from "../base/arrays.js";
import { byId, replace } from "../base/dom.js";
import { asCsv, download } from "../base/files.js";
import { counted, formatted, percent, shortened } from "../base/text.js";
import { select, showGraph } from "../data/actions.js";
import { SELECTING } from "../data/store.js";
import { sortingOf, sortings, valuesOf, variablesOf } from "../data/variables.js";
import { link, listRow, note, pagedList } from "./lists.js";

const CLASSES_TOLD = 3;
/** @type {Record<string, string>} As the commands head these columns. */
const CSV_TITLES = {
  class: "class",
  cluster: "region",
  score: "outlier score",
  size: "vertices",
  "target:graph": "target",
};

/** @param {Store} store */
export function showSelection(store) {
  const { data } = store;
  const [field, list] = [/** @type {HTMLInputElement} */ (byId("find")), byId("graph-list")];
  const menu = /** @type {HTMLSelectElement} */ (byId("sort"));
  const examples = { molecule: "Id, SMILES or test", sentence: "Id, words or test" };
  field.placeholder = `${examples[/** @type {"molecule"} */ (data.page.kind)] ?? "Id, class or test"}, as in ${data.target?.title ?? "vertices"} > 8`;

  field.oninput = () => select(store, { find: field.value, tab: "" }, "find");
  field.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    store.update({ tab: "", pane: "lists" }, "find");
    list.querySelector("button")?.[event.key === "Enter" ? "click" : "focus"]();
  };
  byId("clear").onclick = () => {
    store.update({ find: "", lasso: "", pane: "lists" });
    field.focus();
  };
  byId("save").onclick = () => download("graphs.csv", asCsv(selectionTable(store)));
  replace(
    menu,
    sortings(data).map(({ key, title }) => new Option(title, key)),
  );
  menu.onchange = () => store.update({ sort: menu.value });
  byId("order").onclick = () => store.update({ order: store.state.order ? "" : "rising" });

  /**
   * @param {number} graph
   * @param {number} value
   */
  function draw(graph, value) {
    const words = data.page.kind === "sentence" && shortened(data.sentence(graph), 80);
    const remark = words || (menu.value === data.target?.key ? data.className(graph) : data.outcome(graph));
    return listRow(data.graphName(graph), remark, Number.isNaN(value) ? "" : formatted(value), {
      class: words ? "two-lines" : "",
      "data-graph": graph,
      "aria-current": graph === store.state.graph,
      onclick: () => showGraph(store, graph),
    });
  }

  store.watch(SELECTING, (state) => {
    const [{ graphs, meaning, problem }, sorting, text] = [store.selection, sortingOf(data, state), state.find.trim()];
    if (field.value !== state.find) field.value = state.find;
    field.ariaInvalid = String(Boolean(problem));
    byId("found").textContent = problem ? "Not understood" : counted(graphs.length, "graph");
    byId("save").hidden = !graphs.length;
    byId("clear").hidden = !text && !state.lasso;
    replace(
      byId("meaning"),
      [problem || meaning, ...(meaning || !data.isSample ? outcomeFacts(store, graphs) : [])].map(
        (fact) => fact && note(fact),
      ),
    );
    const isClassToo = data.withId(text).length > 0 && data.page.classNames.includes(text);
    replace(byId("also"), [
      isClassToo && link(`Select class ${text} instead`, () => select(store, { find: `class: ${text}` }, "find")),
    ]);

    menu.value = sorting.key;
    byId("order").textContent = state.order ? "↑" : "↓";
    byId("order").ariaLabel = byId("order").title = state.order ? "The lowest first" : "The highest first";
    const values = valuesOf(data, sorting);
    replace(list, [pagedList(graphs, (graph) => draw(graph, values[graph]))]);
    list.scrollTop = 0;
  });
  store.watch(["graph"], ({ graph }) => {
    for (const row of list.querySelectorAll("button")) row.ariaCurrent = String(row.dataset.graph === String(graph));
  });
  const sample = `This page holds a sample of ${counted(data.count, "graph")}. Write it with more megabytes for all.`;
  if (data.isSample) byId("sample").textContent = sample;
}

/**
 * These graphs' mean and range of the target and of what the lists are sorted by, and their commonest classes.
 * @param {Store} store
 * @param {number[]} graphs
 */
export function outcomeFacts({ data, state }, graphs) {
  if (graphs.length < 2) return [];
  const numbers = new Set([data.target, state.sort ? sortingOf(data, state) : undefined]);
  const facts = [...numbers].flatMap((variable) => {
    const values = variable ? graphs.map((graph) => valuesOf(data, variable)[graph]) : [];
    const known = values.filter((value) => !Number.isNaN(value));
    const [mean, low, high] = [sum(known) / known.length, ...extent(known)].map((value) => formatted(value));
    return known.length ? [`${variable?.title}: mean ${mean}, from ${low} to ${high}`] : [];
  });
  const classes = graphs.map((graph) => data.className(graph)).filter(Boolean);
  const shares = commonest(classes).map(
    ([name, count]) => `${shortened(name, 24)}: ${percent(count / classes.length)}`,
  );
  return data.page.classPer === "graph" && classes.length
    ? [...facts, shares.slice(0, CLASSES_TOLD).join(", ")]
    : facts;
}

/**
 * A row for each selected graph, in the data's order.
 * @param {Store} store
 */
function selectionTable({ data, selection, state }) {
  const variables = variablesOf(data, state.level).filter(({ per }) => per === "graph");
  const titles = variables.map(({ key, title }) => CSV_TITLES[key] ?? title);
  const columns = variables.map((variable) => valuesOf(data, variable));
  const rows = selection.graphs
    .toSorted((a, b) => a - b)
    .map((graph) => [
      data.graphs.ids[graph],
      ...data.place(graph).map((length) => Number(length.toPrecision(7))),
      ...variables.map(({ key, names }, i) =>
        names && key !== "cluster" ? (names[columns[i][graph]] ?? "") : columns[i][graph],
      ),
      data.vertexId(data.cause(graph)),
      data.reason(graph),
    ]);
  return [["graph", "x", "y", ...titles, "unusual vertex", "reason"], ...rows];
}
