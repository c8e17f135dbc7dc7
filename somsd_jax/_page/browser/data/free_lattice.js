// A lattice whose units lie anywhere, each in a convex cell of its own shape.

import { boxOf, cheapest, detour, range } from "../base/arrays.js";
import { Lattice } from "./lattice.js";

/** Less far ahead than this, a unit lies beside another and only rounding says otherwise. */
const ROUNDING = 1e-3;

export class FreeLattice extends Lattice {
  /**
   * @param {LatticeData} data
   * @param {NonNullable<LatticeData["cells"]>} cells
   */
  constructor(data, { offsets, corners, across }) {
    super(data);
    /** @type {(i: number) => Point} */
    const corner = (i) => [corners[2 * i], corners[2 * i + 1]];
    this.sides = this.units.map((unit) => {
      const [first, count] = [offsets[unit], offsets[unit + 1] - offsets[unit]];
      return range(count).map((i) => ({
        ends: [corner(first + i), corner(first + ((i + 1) % count))],
        beyond: across[first + i],
      }));
    });
    this.box = boxOf(range(across.length).map(corner), 0.2);
    /** @type {Point | null} */
    this.axes = null;
  }

  /** @param {Point} point */
  at([x, y]) {
    /** @param {{ends: Point[]}} side */
    const isCrossed = ({ ends: [[x0, y0], [x1, y1]] }) =>
      y0 > y !== y1 > y && x < x0 + ((x1 - x0) * (y - y0)) / (y1 - y0);
    // From within a cell, a ray to the right crosses just one of its sides.
    return this.sides.findIndex((sides) => sides.filter(isCrossed).length % 2 === 1);
  }

  /**
   * @param {number} unit
   * @returns {Point[]}
   */
  outline(unit, size = 1) {
    const [x, y] = this.positions[unit];
    return this.sides[unit].map(({ ends: [corner] }) => [x + size * (corner[0] - x), y + size * (corner[1] - y)]);
  }

  /** @param {ArrayLike<number>} groups */
  borders(groups) {
    return this.units.flatMap((unit) =>
      this.sides[unit]
        .filter(({ beyond }) => beyond < 0 || groups[beyond] !== groups[unit])
        .map(({ ends }) => ({ group: groups[unit], ends })),
    );
  }

  /**
   * @param {number} unit
   * @param {Point} direction
   * @param {(unit: number) => boolean} accepts
   */
  next(unit, direction, accepts) {
    const { positions } = this;
    const found = cheapest(positions.length, (other) =>
      accepts(other) ? detour(positions[unit], positions[other], direction, ROUNDING) : Infinity,
    );
    return found < 0 ? unit : found;
  }
}
