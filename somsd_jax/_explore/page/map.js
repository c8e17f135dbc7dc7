// The lattice, and the marks on it. Its coordinates are the lattice's own positions, with y upwards.

const MOST_ARROWS = 1500;
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

class MapView {
  constructor({ width, height, topology, positions, period }) {
    Object.assign(this, { width, height, positions, period });
    const [sides, turn] = topology === "hexagonal" ? [6, 0] : [4, 0.5];
    const radius = 0.5 / Math.cos(Math.PI / sides);
    const angles = Array.from({ length: sides }, (_, corner) => ((corner + turn) * 2 * Math.PI) / sides);
    this.corners = angles.map((angle) => [radius * Math.cos(angle), radius * Math.sin(angle)]);
    this.cells = positions.map((_, unit) => this.outline(unit, { "data-unit": unit }));
    replace(byId("cells"), this.cells);
    const across = positions[width - 1][0] + 1.6;
    byId("map").setAttribute("viewBox", `-0.8 ${0.2 - height} ${across} ${height + 1}`);
    replace(byId("frame"), [svg("rect", { x: -0.8, y: -1.2, width: across, height: height + 1 })]);
  }

  outline(unit, attributes = {}) {
    const [x, y] = this.positions[unit];
    const points = this.corners.map(([dx, dy]) => `${(x + dx).toFixed(4)},${(y + dy).toFixed(4)}`).join(" ");
    return svg("polygon", { points, ...attributes });
  }

  coordinates(unit) {
    return [unit % this.width, Math.floor(unit / this.width)];
  }

  name(unit) {
    return `(${this.coordinates(unit).join(", ")})`;
  }

  /** The first unit in the key's direction that `accepts` takes, or this one if there is none. */
  next(unit, key, accepts) {
    const [dx, dy] = KEY_STEPS[key];
    let [x, y] = this.coordinates(unit);
    for (let step = 1; step < (dx ? this.width : this.height); step++) {
      [x, y] = [x + dx, y + dy];
      if (this.period) [x, y] = [(x + this.width) % this.width, (y + this.height) % this.height];
      if (x < 0 || x >= this.width || y < 0 || y >= this.height) break;
      if (accepts(y * this.width + x)) return y * this.width + x;
    }
    return unit;
  }

  /** Lines [x1, y1, x2, y2] from one unit to another. One that crosses a torus's seam is repeated on the other side. */
  shortestWay(from, to) {
    const [start, end] = [this.positions[from], this.positions[to]];
    const wrap = (length, axis) => length * Math.trunc((1.999 * (end[axis] - start[axis])) / length);
    const [wrapX, wrapY] = this.period?.map(wrap) ?? [0, 0];
    return [...new Set([0, wrapX])].flatMap((x) =>
      [...new Set([0, wrapY])].map((y) => [start[0] + x, start[1] + y, end[0] - wrapX + x, end[1] - wrapY + y]),
    );
  }

  fill(colours) {
    this.cells.forEach((cell, unit) => cell.setAttribute("fill", colours[unit]));
  }

  select(unit) {
    byId("unit-marks").replaceChildren(this.outline(unit, { class: "halo" }), this.outline(unit));
  }

  /** A dot on each unit that wins one of the vertices, and an arrow from a parent's unit to its child's. */
  trace(vertices, directed) {
    const links = new Map();
    for (const { unit, childUnits } of vertices) {
      for (const other of childUnits) {
        if (directed ? other !== unit : other > unit) links.set(`${unit} ${other}`, [unit, other]);
      }
    }
    const roots = new Set(vertices.filter((vertex) => vertex.isRoot).map((vertex) => vertex.unit));
    const radius = Math.min(0.42, 0.15 + Math.max(this.width, this.height) / 200);
    const lines = [...links.values()].slice(0, MOST_ARROWS).flatMap(([from, to]) => this.shortestWay(from, to));
    const arrows = lines.map(([x1, y1, x, y]) => {
      const short = radius / Math.hypot(x - x1, y - y1);
      const head = directed ? { "marker-end": "url(#head)" } : {};
      return svg("line", { x1, y1, x2: x + (x1 - x) * short, y2: y + (y1 - y) * short, ...head });
    });
    const dots = [...new Set(vertices.map((vertex) => vertex.unit))].map((unit) => {
      const [cx, cy] = this.positions[unit];
      return svg("circle", { cx, cy, r: radius, class: roots.has(unit) ? "root" : "", "data-unit": unit });
    });
    replace(byId("trace-marks"), [...arrows, ...dots]);
    byId("cells").classList.toggle("dimmed", vertices.length > 0);
  }
}
