// The explorer's state, and what changes it.

class Explorer {
  level = 0;
  unit = 0;
  graph = null;

  /** The map needs only the overview, and so is drawn before the rest is unpacked. */
  constructor(overview) {
    this.overview = overview;
    this.map = new MapView(overview);
    this.level = overview.colourings.length - 1;
    document.title = byId("title").textContent = overview.title;
    const sizes = [counted(overview.graphs, "graph"), counted(overview.vertices, "vertex", "vertices")];
    byId("summary").textContent = [...sizes, overview.model].join(" · ");
    replace(byId("colouring"), overview.colourings[0].map(({ key, title }) => new Option(title, key)));
    replace(byId("level"), overview.colourings.map((_, level) => new Option(level, level, false, level === this.level)));
    byId("level").disabled = this.level === 0;
    this.repaint();
  }

  async load() {
    this.units = await unpack("units-data");
    this.graphs = new GraphTable(await unpack("graphs-data"));
    // The page opens on a busy parent's unit, which has more to show than a leaf's.
    const sizes = this.units[this.level].map((facts) => (facts ? 1 + (facts.children[0]?.[1] ?? 0) : 0));
    this.unit = sizes.indexOf(sizes.reduce((a, b) => Math.max(a, b)));
    this.listen();
    this.findGraphs();
    this.selectLevel(Number(byId("level").value));
    document.querySelector("main").ariaBusy = false;
  }

  listen() {
    byId("colouring").onchange = () => this.repaint();
    byId("level").onchange = ({ target }) => this.selectLevel(Number(target.value));
    byId("cells").onclick = ({ target }) => this.selectUnit(Number(target.dataset.unit));
    byId("cells").onpointerover = ({ target }) => this.pointAt(Number(target.dataset.unit));
    byId("cells").onpointerleave = () => this.pointAt(this.unit);
    byId("map").onkeydown = (event) => {
      if (!(event.key in KEY_STEPS) || event.altKey || event.metaKey) return;
      event.preventDefault();
      this.selectUnit(this.map.next(this.unit, event.key, (unit) => !event.shiftKey || this.value("hits", unit)));
    };
    byId("find").oninput = () => this.findGraphs();
    byId("find").onkeydown = (event) => {
      const first = byId("graph-list").querySelector("button");
      if (event.key === "Enter") first?.click();
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      first?.focus();
    };
    document.onkeydown = (event) => {
      if (event.key === "Escape") this.selectGraph(null);
      if (event.key !== "/" || event.target === byId("find")) return;
      event.preventDefault();
      byId("find").select();
    };
  }

  colouring(key = byId("colouring").value) {
    return this.overview.colourings[this.level].find((colouring) => colouring.key === key);
  }

  value(key, unit) {
    return this.colouring(key).values[unit];
  }

  repaint() {
    paint(this.map, this.colouring());
    this.pointAt(this.unit);
  }

  pointAt(unit) {
    const { title, names, values } = this.colouring();
    const value = values[unit] === null ? "none" : (names?.[values[unit]] ?? formatted(values[unit]));
    const label = this.units?.[this.level][unit]?.labels[0][0];
    const parts = [`Unit ${this.map.name(unit)}`, `${title}: ${value}`, ...(label ? [`commonest label: ${label}`] : [])];
    byId("pointed").textContent = parts.join(" · ");
  }

  selectLevel(level) {
    this.level = level;
    this.repaint();
    this.selectUnit(this.unit);
    this.selectGraph(this.graph);
  }

  selectUnit(unit) {
    this.unit = unit;
    this.map.select(unit);
    this.pointAt(unit);
    byId("unit").replaceChildren(...unitPanel(this));
  }

  selectGraph(graph) {
    this.graph = graph;
    const vertices = graph === null ? [] : this.graphs.walk(graph, this.level);
    if (byId("trace").contains(document.activeElement)) byId("find").focus();
    this.map.trace(vertices, this.graphs.directed);
    byId("trace").replaceChildren(...(graph === null ? [] : tracePanel(this, vertices)));
  }

  findGraphs() {
    const [found, held] = [this.graphs.find(byId("find").value.trim()), this.graphs.ids.length];
    const sample = held < this.overview.graphs ? ` This page holds a sample of ${formatted(held)}.` : "";
    byId("found").textContent = `${counted(found.length, "graph")}, by outlier score.${sample}`;
    byId("graph-list").replaceChildren(graphList(this, found));
  }
}

new Explorer(JSON.parse(byId("overview-data").textContent)).load().catch((error) => {
  byId("found").textContent = `This browser cannot unpack the page's data: ${error.message}`;
  throw error;
});
