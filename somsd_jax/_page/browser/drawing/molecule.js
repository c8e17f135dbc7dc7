// Skeletal formulas, at RDKit's coordinates.

/** @import { Dataset } from "../data/dataset.js" */
import { sum } from "../base/arrays.js";
import { widthOf } from "../base/text.js";
import { through, towards } from "./paths.js";

const BOND = 27;
const LINE_GAP = 4.5;
const STEREO_GAP = 10;
const [DOUBLE, AROMATIC, TRIPLE] = [4, 3, 6];
const LARGEST_RING = 8;

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @returns {Layout}
 */
export function layMolecule(data, rows) {
  const places = atomPlaces(data, data.owners[rows[0]]);
  const at = (/** @type {number} */ row) => places[row - data.offsets[data.owners[row]]];
  /** @type {(row: number) => LaidVertex} */
  const atom = (row) => ({
    x: at(row)[0],
    y: at(row)[1],
    ...atomLook(data, row, at),
    stereo: stereoMark(data, row, at),
  });
  const nodes = new Map(rows.map((row) => [row, atom(row)]));
  /** @type {(row: number, other: number) => Point} A line stops short of a letter. */
  const end = (row, other) => towards(at(row), at(other), nodes.get(row)?.text ? 8 : 0);

  const edges = data.edgesAmong(rows).map(({ edge, from, to }) => {
    const [a, b, bond] = [end(from, to), end(to, from), data.page.edges.bonds?.[edge]];
    /** @type {(aside: number, shorter?: number) => string} */
    const line = (aside, shorter = 0) => through([towards(a, b, shorter, aside), towards(b, a, shorter, -aside)]);
    const plain = { from, to, path: line(0), spine: through([at(from), at(to)]) };
    if (bond === TRIPLE) return { ...plain, path: line(-0.8 * LINE_GAP) + line(0) + line(0.8 * LINE_GAP) };
    if (bond !== DOUBLE && bond !== AROMATIC) return plain;
    const inner = ringNeighbour(data, from, to, true) ?? ringNeighbour(data, from, to, false);
    if (inner === undefined && bond === DOUBLE) return { ...plain, path: line(-LINE_GAP / 2) + line(LINE_GAP / 2) };
    const [x, y] = at(inner ?? from);
    const side = Math.sign((b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])) || 1;
    const second = line(side * LINE_GAP, 3);
    return bond === AROMATIC ? { ...plain, dashes: second } : { ...plain, path: plain.path + second };
  });
  return { nodes, edges, look: "molecule" };
}

/**
 * @param {Dataset} data
 * @param {number} graph
 * @returns {Point[]}
 */
function atomPlaces(data, graph) {
  const moves = /** @type {Whole} */ (data.vertices.moves);
  let [x, y] = [0, 0];
  return data.rows(graph).map((row) => {
    [x, y] = [x + moves[2 * row], y + moves[2 * row + 1]];
    return [(x * BOND) / 64, (-y * BOND) / 64];
  });
}

/**
 * A carbon in a chain has no letter. Other atoms show their hydrogens, where the data counts them.
 * @param {Dataset} data
 * @param {number} row
 * @param {(row: number) => Point} at
 */
function atomLook(data, row, at) {
  const [, element, charge] = /^([A-Za-z]*)(.*)$/s.exec(data.text(row)) ?? [];
  if (element === "C" && !charge && data.vertices.degrees[row]) return { text: "" };
  const count = Number(data.vertexText("hydrogens", row).slice("H".length));
  const hydrogens = count ? `H${count > 1 ? "₀₁₂₃₄₅₆₇₈₉"[count] : ""}` : "";
  const raised = charge.replace(/[-+\d]/g, (sign) => "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"["-+0123456789".indexOf(sign)]);
  const colours = data.page.elementColours;
  const isColoured = Object.hasOwn(colours, element) && element !== "C" && element !== "H";
  const colour = isColoured ? colours[element] : undefined;
  if (!hydrogens) return { text: element + raised, colour };

  // The hydrogens stand on the side away from the bonds.
  const others = data.children(row).map(at);
  const [dx, dy] = [0, 1].map((axis) => sum(others.map((other) => at(row)[axis] - other[axis])));
  if (others.length > 1 && Math.abs(dy) > Math.abs(dx)) {
    return { text: element + raised, colour, beside: { text: hydrogens, dx: 0, dy: 11 * Math.sign(dy) } };
  }
  const [text, beside] = dx < -1 ? [element + raised, hydrogens] : [element, hydrogens + raised];
  const apart = 0.55 * (widthOf(text) + widthOf(beside));
  return { text, colour, beside: { text: beside, dx: dx < -1 ? -apart : apart, dy: 0 } };
}

/**
 * A stereocentre's letter, such as R or S, in the widest gap between its bonds.
 * @param {Dataset} data
 * @param {number} row
 * @param {(row: number) => Point} at
 */
function stereoMark(data, row, at) {
  const text = data.vertexText("chirality", row);
  if (!text) return undefined;
  const [x, y] = at(row);
  const angles = data.children(row).map((other) => Math.atan2(at(other)[1] - y, at(other)[0] - x));
  angles.sort((a, b) => a - b);
  const gaps = angles.map((angle, i) => (angles[i + 1] ?? angles[0] + 2 * Math.PI) - angle);
  const widest = gaps.indexOf(Math.max(...gaps));
  const angle = angles.length ? angles[widest] + gaps[widest] / 2 : 0;
  return { text, dx: STEREO_GAP * Math.cos(angle), dy: STEREO_GAP * Math.sin(angle) };
}

/**
 * The other neighbour of `from` in the smallest ring through a bond, if there is one.
 * @param {Dataset} data
 * @param {number} from
 * @param {number} to
 * @param {boolean} isAromatic whether the ring must be
 */
function ringNeighbour(data, from, to, isAromatic) {
  const sizes = new Map([[to, 2]]);
  for (const [row, size] of sizes) {
    for (const edge of data.edgesFrom(row)) {
      const next = data.edgeChildren[edge];
      if (isAromatic && data.page.edges.bonds?.[edge] !== AROMATIC) continue;
      if (next === from && row !== to) return row;
      if (next !== from && size < LARGEST_RING && !sizes.has(next)) sizes.set(next, size + 1);
    }
  }
  return undefined;
}
