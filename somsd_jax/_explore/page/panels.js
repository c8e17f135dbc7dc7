// The lists beside the map. Each function takes the explorer, and returns a panel's elements.

const MOST_INDENTS = 8;
const FIRST_MEMBERS = 15;
const PANEL_LETTERS = 42;

/** Counts as bars. With `onPick`, the values are units to go to. */
function tally(title, entries, name = String, onPick = null) {
  const bars = entries.map(([value, count]) => {
    const look = { class: "row bar", style: `--share: ${(100 * count) / entries[0][1]}%` };
    return row(name(value), "", formatted(count), onPick ? { ...look, onclick: () => onPick(value) } : look);
  });
  return html("div", {}, html("h3", {}, title), ...(bars.length ? bars : [html("p", { class: "note" }, "none")]));
}

function sketchItem([label, children]) {
  return html("li", {}, html("span", {}, label), html("ul", {}, ...children.map(sketchItem)));
}

function sketchLetters([label, children]) {
  return label.length + 3 + Math.max(0, ...children.map(sketchLetters));
}

function sketchCard([sketch, count]) {
  const look = { class: sketchLetters(sketch) > PANEL_LETTERS ? "sketch outline" : "sketch" };
  return html("div", look, html("p", { class: "note" }, counted(count, "hit")), html("ul", {}, sketchItem(sketch)));
}

function unitPanel(explorer) {
  const { graphs, map, level, unit } = explorer;
  const [facts, hits] = [explorer.units[level][unit], explorer.value("hits", unit) ?? 0];
  const heading = [
    html("h2", { tabindex: -1 }, `Unit ${map.name(unit)}`),
    html("p", {}, `${counted(hits, "hit")} · cluster ${explorer.value("cluster", unit)}`),
  ];
  if (!facts) return heading;

  const goTo = (other) => {
    explorer.selectUnit(other);
    byId("unit").firstChild.focus(); // The button that had the focus is gone.
  };
  const links = (title, entries) => tally(title, entries, (other) => map.name(other), goTo);
  const members = graphs.members(level, unit);
  const member = (vertex) => graphRow(explorer, graphs.owners[vertex], `#${graphs.vertexIds[vertex]}`);
  return [
    ...heading,
    html("div", { class: "columns" }, tally("Labels", facts.labels), tally("Classes", facts.classes)),
    html("h3", {}, "Typical substructures"),
    ...facts.substructures.map(sketchCard),
    graphs.directed
      ? html("div", { class: "columns" }, links("Children land on", facts.children), links("Parents land on", facts.parents))
      : links("Neighbours land on", facts.children),
    html("h3", {}, members.length < hits ? `Members: ${formatted(members.length)} in the sample` : "Members: graph and vertex"),
    html("div", { id: "members" }, pagedList(members, member, FIRST_MEMBERS)),
  ];
}

function graphRow(explorer, graph, value) {
  const { ids, classes } = explorer.graphs;
  const remark = classes[graph] === null ? "" : `class ${classes[graph]}`;
  return row(ids[graph], remark, value, { title: "Trace this graph", onclick: () => explorer.selectGraph(graph) });
}

function graphList(explorer, found) {
  return pagedList(found, (graph) => graphRow(explorer, graph, explorer.graphs.scores[graph].toFixed(1)));
}

function tracePanel(explorer, vertices) {
  const { graphs, map, level, graph } = explorer;
  const score = (vertex) => graphs.vertexScores[vertex.row];
  const cause = vertices.reduce((worst, vertex) => (score(vertex) > score(worst) ? vertex : worst));
  const line = (vertex, indents = Math.min(vertex.depth, MOST_INDENTS)) =>
    row(graphs.label(vertex.row), `#${graphs.vertexIds[vertex.row]}`, map.name(vertex.unit), {
      class: score(vertex) === score(cause) ? "row unusual" : "row",
      style: `padding-left: ${6 + 11 * indents}px`,
      title: `Outlier score ${score(vertex)}`,
      onclick: () => explorer.selectUnit(vertex.unit),
    });
  const facts = [
    ...(graphs.classes[graph] === null ? [] : [`class ${graphs.classes[graph]}`]),
    counted(vertices.length, "vertex", "vertices"),
    `cluster ${graphs.clusters[level][graph]}`,
    `outlier score ${graphs.scores[graph].toFixed(1)}`,
  ];
  const clear = html("button", { class: "link", onclick: () => explorer.selectGraph(null) }, "Clear");
  return [
    html("h2", {}, html("span", {}, `Graph ${graphs.ids[graph]}`), clear),
    html("p", { class: "note" }, facts.join(" · ")),
    html("h3", {}, "Most unusual vertex"),
    line(cause, 0),
    html("h3", {}, "Vertices and their units"),
    html("div", { id: "vertices" }, pagedList(vertices, (vertex) => line(vertex))),
  ];
}
