// Where two molecules differ.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Pairing } from "./matching.js" */
/** @import { Pose } from "./poses.js" */
import { bondBetween, FIXED, HASH, stereoBetween, WEDGE } from "./bonds.js";
import { commonPieces } from "./matching.js";
import { placeIn, poseOf, sideOf } from "./poses.js";

/**
 * The rows, in both, of the atoms that the other lacks, that lack a bond of the other's, or whose stereochemistry differs.
 * Null if the two have no atom in common, or are too large to compare.
 * @param {Dataset} data
 * @param {number} graph
 * @param {number} other
 */
export function differingAtoms(data, graph, other) {
  const pairs = commonPieces(data, graph, other).flatMap((piece) => [...piece]);
  if (!pairs.length) return null;
  /** @type {Pairing} */
  const partners = new Map(
    pairs.flatMap(
      ([a, b]) =>
        /** @type {Point[]} */ ([
          [a, b],
          [b, a],
        ]),
    ),
  );
  const pose = new Map([...poseOf(data, graph), ...poseOf(data, other)]);

  /** @param {number} row */
  function differs(row) {
    const partner = partners.get(row);
    if (partner === undefined) return true;
    const shared = data.children(row).filter((next) => partners.has(next));
    const theirs = shared.map((next) => partners.get(next) ?? -1);
    if (shared.some((next, i) => bondBetween(data, row, next) !== bondBetween(data, partner, theirs[i]))) return true;
    // Where a hydrogen stands for the other's group, its atom is all that can be marked.
    if (data.vertices.degrees[row] < data.vertices.degrees[partner]) return true;
    if (shared.length >= 3 && handedness(data, pose, row, shared) !== handedness(data, pose, partner, theirs))
      return true;
    return shared.some((next) => isTurned(data, pose, partners, row, next));
  }
  return new Set([...data.rows(graph), ...data.rows(other)].filter(differs));
}

/**
 * 1 or -1, for the first three of these neighbours in this order; 0 without a wedge. R and S would not do, as a change
 * far away can swap them.
 * @param {Dataset} data
 * @param {Pose} pose
 * @param {number} centre
 * @param {number[]} neighbours
 */
function handedness(data, pose, centre, neighbours) {
  const [x, y] = placeIn(pose, centre);
  const ways = [...new Set([...neighbours.slice(0, 3), ...data.children(centre)])].map((row) => {
    const [dx, dy] = [placeIn(pose, row)[0] - x, placeIn(pose, row)[1] - y];
    const stereo = stereoBetween(data, centre, row);
    return [dx / Math.hypot(dx, dy), dy / Math.hypot(dx, dy), Number(stereo === WEDGE) - Number(stereo === HASH)];
  });
  if (ways.every(([, , up]) => !up)) return 0;
  // Seen from the other three, a hydrogen that is not drawn lies beyond the centre.
  const fourth = ways[3] ?? [0, 0, 0];
  const [a, b, c] = ways.map((way) => way.map((length, axis) => length - fourth[axis]));
  return Math.sign(
    a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) + a[2] * (b[0] * c[1] - b[1] * c[0]),
  );
}

/**
 * Whether a double bond is cis in one and trans in the other.
 * @param {Dataset} data
 * @param {Pose} pose
 * @param {Pairing} partners
 * @param {number} from
 * @param {number} to
 */
function isTurned(data, pose, partners, from, to) {
  /** @type {(end: number, away: number) => number} */
  const beside = (end, away) => data.children(end).find((row) => row !== away && partners.has(row)) ?? -1;
  const own = [from, to, beside(from, to), beside(to, from)];
  if (own.includes(-1)) return false;
  const [ours, theirs] = [own, own.map((row) => partners.get(row) ?? -1)].map(([a, b, c, d]) => {
    const isFixed = stereoBetween(data, a, b) === FIXED || stereoBetween(data, b, a) === FIXED;
    return isFixed ? Math.sign(sideOf(pose, [a, b, c]) * sideOf(pose, [a, b, d])) : 0;
  });
  return ours !== theirs;
}
