// The map's units and their positions, with y upwards.

import { boxOf, cheapest, range } from "../base/arrays.js";

export class Lattice {
  /** @param {LatticeData} data */
  constructor({ width, height, topology, positions, period }) {
    this.width = width;
    this.height = height;
    this.period = period;
    this.units = range(width * height);
    this.positions = this.units.map((unit) => /** @type {Point} */ ([positions[2 * unit], positions[2 * unit + 1]]));
    this.box = boxOf(this.positions, 0.7);
    const [sides, turn] = topology === "hexagonal" ? [6, 0] : [4, 0.5];
    const radius = 0.5 / Math.cos(Math.PI / sides);
    const angles = range(sides).map((corner) => ((corner + turn) * 2 * Math.PI) / sides);
    this.corners = angles.map((angle) => [radius * Math.cos(angle), radius * Math.sin(angle)]);
    this.columnWidth = sides === 6 ? Math.sqrt(3) / 2 : 1;
    /** @type {Point | null} the lengths of a column and a row, where axes can name the units */
    this.axes = [this.columnWidth, 1];
  }

  /** @param {number} unit */
  coordinates(unit) {
    return [unit % this.width, Math.floor(unit / this.width)];
  }

  /** @param {number} unit */
  name(unit) {
    return `(${this.coordinates(unit).join(", ")})`;
  }

  /**
   * The unit that text such as "3,4" or "(3, 4)" names, or -1.
   * @param {string} text
   */
  named(text) {
    const [x, y] = /^\(?(\d+)[, ]+(\d+)\)?$/.exec(text)?.slice(1).map(Number) ?? [];
    return x < this.width && y < this.height ? y * this.width + x : -1;
  }

  /** @param {Point} point */
  at([x, y]) {
    const distance = (/** @type {number} */ unit) =>
      Math.hypot(this.positions[unit][0] - x, this.positions[unit][1] - y);
    return cheapest(this.units.length, distance, 0.72);
  }

  /**
   * @param {number} unit
   * @returns {Point[]}
   */
  outline(unit, size = 1) {
    const [x, y] = this.positions[unit];
    return this.corners.map(([dx, dy]) => [x + size * dx, y + size * dy]);
  }

  /**
   * The sides that part two groups of units, or end the map, each with the group on one side of it.
   * @param {ArrayLike<number>} groups
   */
  borders(groups) {
    /** @type {Map<string, {group: number, ends: Point[]}>} */
    const sides = new Map();
    for (const unit of this.units) {
      this.outline(unit).forEach((corner, i, corners) => {
        const next = corners[(i + 1) % corners.length];
        // Twice the middle of a side is a whole number of half columns and half rows.
        const middle = [(corner[0] + next[0]) / this.columnWidth, corner[1] + next[1]];
        const key = `${groups[unit]} ${Math.round(2 * middle[0])} ${Math.round(2 * middle[1])}`;
        if (!sides.delete(key)) sides.set(key, { group: groups[unit], ends: [corner, next] });
      });
    }
    return [...sides.values()];
  }

  /**
   * The first unit in a direction that `accepts` takes, or this one if there is none.
   * @param {number} unit
   * @param {Point} direction
   * @param {(unit: number) => boolean} accepts
   */
  next(unit, [dx, dy], accepts) {
    let [x, y] = this.coordinates(unit);
    for (let step = 1; step < (dx ? this.width : this.height); step++) {
      [x, y] = [x + dx, y + dy];
      if (this.period) [x, y] = [(x + this.width) % this.width, (y + this.height) % this.height];
      if (x < 0 || x >= this.width || y < 0 || y >= this.height) break;
      if (accepts(y * this.width + x)) return y * this.width + x;
    }
    return unit;
  }

  /**
   * Lines from one unit to another. One that crosses a torus's seam is repeated on the other side.
   * @param {number} from
   * @param {number} to
   * @returns {Point[][]}
   */
  shortestWay(from, to) {
    const [start, end] = [this.positions[from], this.positions[to]];
    const wraps = this.period?.map((length, axis) => length * Math.trunc((1.999 * (end[axis] - start[axis])) / length));
    const [wrapX, wrapY] = wraps ?? [0, 0];
    return [...new Set([0, wrapX])].flatMap((x) =>
      [...new Set([0, wrapY])].map((y) => [
        [start[0] + x, start[1] + y],
        [end[0] - wrapX + x, end[1] - wrapY + y],
      ]),
    );
  }
}
