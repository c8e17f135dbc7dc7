// Skeletal formulas, at RDKit's coordinates.

/** @import { Dataset } from "../data/dataset.js" */
import { range, sum } from "../base/arrays.js";
import { widthOf } from "../base/text.js";
import { AROMATIC, DOUBLE, elementAndCharge, HASH, stereoBetween, TRIPLE, WEDGE } from "../chemistry/bonds.js";
import { alignedPose, placeIn, poseOf } from "../chemistry/poses.js";
import { through, towards } from "./paths.js";

const BOND = 27;
const LINE_GAP = 4.5;
const STEREO_GAP = 10;
const [WEDGE_WIDTH, HASHES] = [3.4, 5];
const LARGEST_RING = 8;

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @param {number} [like] a molecule to align it with
 * @returns {Layout}
 */
export function layMolecule(data, rows, like) {
  const graph = data.owners[rows[0]];
  const pose = like === undefined ? poseOf(data, graph) : alignedPose(data, graph, like);
  /** @type {(row: number) => Point} */
  const at = (row) => [BOND * placeIn(pose, row)[0], -BOND * placeIn(pose, row)[1]];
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
    for (const [centre, other] of [
      [from, to],
      [to, from],
    ]) {
      const stereo = stereoBetween(data, centre, other);
      if (stereo !== WEDGE && stereo !== HASH) continue;
      const isRaised = (stereo === WEDGE) !== pose.get(centre)?.isOver;
      return { ...plain, ...wedge(end(centre, other), end(other, centre), isRaised) };
    }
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
 * Solid if the bond rises from the page, and else in dashes that widen.
 * @param {Point} tip
 * @param {Point} base
 * @param {boolean} isRaised
 */
function wedge(tip, base, isRaised) {
  const length = Math.hypot(base[0] - tip[0], base[1] - tip[1]);
  const across = (/** @type {number} */ share) =>
    [-1, 1].map((side) => towards(tip, base, share * length, side * share * WEDGE_WIDTH));
  if (isRaised) return { path: "", head: `${through([tip, ...across(1)])}z` };
  return {
    path: range(HASHES, 1)
      .map((step) => through(across(step / HASHES)))
      .join(""),
  };
}

/** @type {(text: string) => string} */
const superscript = (text) => text.replace(/[-+\d]/g, (sign) => "⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹"["-+0123456789".indexOf(sign)]);

/**
 * A plain carbon in a chain has no letter. Other atoms show their hydrogens, where the data counts them.
 * @param {Dataset} data
 * @param {number} row
 * @param {(row: number) => Point} at
 */
function atomLook(data, row, at) {
  const [element, charge] = elementAndCharge(data.text(row));
  const symbol = superscript(data.vertexText("isotope", row)) + element;
  if (symbol === "C" && !charge && data.vertices.degrees[row]) return { text: "" };
  const count = Number(data.vertexText("hydrogens", row).slice("H".length));
  const hydrogens = count ? `H${count > 1 ? "₀₁₂₃₄₅₆₇₈₉"[count] : ""}` : "";
  const raised = superscript(charge);
  const colours = data.page.elementColours;
  const isColoured = Object.hasOwn(colours, element) && element !== "C" && element !== "H";
  const colour = isColoured ? colours[element] : undefined;
  if (!hydrogens) return { text: symbol + raised, colour };

  // The hydrogens stand on the side away from the bonds.
  const others = data.children(row).map(at);
  const [dx, dy] = [0, 1].map((axis) => sum(others.map((other) => at(row)[axis] - other[axis])));
  if (others.length > 1 && Math.abs(dy) > Math.abs(dx)) {
    return { text: symbol + raised, colour, beside: { text: hydrogens, dx: 0, dy: 11 * Math.sign(dy) } };
  }
  const [text, beside] = dx < -1 ? [symbol + raised, hydrogens] : [symbol, hydrogens + raised];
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
 * @param {boolean} mustBeAromatic
 */
function ringNeighbour(data, from, to, mustBeAromatic) {
  const sizes = new Map([[to, 2]]);
  for (const [row, size] of sizes) {
    for (const edge of data.edgesFrom(row)) {
      const next = data.edgeChildren[edge];
      if (mustBeAromatic && data.page.edges.bonds?.[edge] !== AROMATIC) continue;
      if (next === from && row !== to) return row;
      if (next !== from && size < LARGEST_RING && !sizes.has(next)) sizes.set(next, size + 1);
    }
  }
  return undefined;
}
