// Where a molecule's atoms are drawn: as RDKit has them, or turned to lie like another's.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Pairing } from "./matching.js" */
import { cheapest, sum } from "../base/arrays.js";
import { bondBetween, branchOf, SINGLE } from "./bonds.js";
import { commonPieces } from "./matching.js";

/** @typedef {Map<number, {at: Point, isOver: boolean}>} Pose in bonds. An atom that is turned over swaps its wedges. */

/** In bonds. Atoms that are nearer cover each other. */
const LEAST_APART = 0.6;

/**
 * @param {Dataset} data
 * @param {number} graph
 * @returns {Pose}
 */
export function poseOf(data, graph) {
  const moves = /** @type {Whole} */ (data.vertices.moves);
  let [x, y] = [0, 0];
  return new Map(
    data.rows(graph).map((row) => {
      [x, y] = [x + moves[2 * row] / 64, y + moves[2 * row + 1] / 64];
      return [row, { at: [x, y], isOver: false }];
    }),
  );
}

/** @type {(pose: Pose, row: number) => Point} */
export const placeIn = (pose, row) => /** @type {Point} */ (pose.get(row)?.at);

/**
 * The same molecule, with what it shares with the other lying as it does there.
 * @param {Dataset} data
 * @param {number} graph
 * @param {number} like
 */
export function alignedPose(data, graph, like) {
  const [own, model, pieces] = [poseOf(data, graph), poseOf(data, like), commonPieces(data, graph, like)];
  if (!pieces.length || pieces[0].size < 3) return own;
  const twisted = new Map(own);
  for (const piece of pieces) twistLike(data, twisted, model, piece);
  const upright = clashesIn(twisted) > clashesIn(own) ? own : twisted;
  const over = new Map(upright);
  turnOver(over, over.keys(), [0, 0], [1, 0]);
  const fits = [upright, over].map((pose) => rotatedLike(pose, model, pieces[0]));
  return fits[cheapest(2, (i) => -fits[i].agreement)].pose;
}

/**
 * Turns a branch over about its single bond wherever that makes the bends agree.
 * @param {Dataset} data
 * @param {Pose} pose
 * @param {Pose} model
 * @param {Pairing} piece
 */
function twistLike(data, pose, model, piece) {
  for (const { from, to } of data.edgesAmong([...piece.keys()])) {
    const branch = bondBetween(data, from, to) === SINGLE && branchOf(data, from, to);
    if (!branch) continue;
    /** @type {(end: number) => number} Above 0 where the end's other neighbours lie on the same sides in both. */
    const agreement = (end) =>
      sum(
        data
          .children(end)
          .filter((row) => piece.has(row))
          .map((row) => [from, to, row])
          .map(
            (rows) =>
              sideOf(pose, rows) *
              sideOf(
                model,
                rows.map((row) => piece.get(row) ?? -1),
              ),
          ),
      );
    if (agreement(from) * agreement(to) < 0) turnOver(pose, branch, placeIn(pose, from), placeIn(pose, to));
  }
}

/**
 * How far the third atom lies to the left of the way from the first to the second.
 * @param {Pose} pose
 * @param {number[]} rows
 */
export function sideOf(pose, rows) {
  const [a, b, c] = rows.map((row) => placeIn(pose, row));
  return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/**
 * Half a turn in space about the line through two points, so the molecule stays the same stereoisomer.
 * @param {Pose} pose
 * @param {Iterable<number>} rows
 * @param {Point} from
 * @param {Point} to
 */
function turnOver(pose, rows, from, to) {
  const angle = 2 * Math.atan2(to[1] - from[1], to[0] - from[0]);
  for (const row of [...rows]) {
    const [x, y] = placeIn(pose, row);
    const [dx, dy] = rotated([x - from[0], from[1] - y], angle);
    pose.set(row, { at: [from[0] + dx, from[1] + dy], isOver: !pose.get(row)?.isOver });
  }
}

/** @type {(point: Point, angle: number) => Point} */
const rotated = ([x, y], angle) => [
  x * Math.cos(angle) - y * Math.sin(angle),
  x * Math.sin(angle) + y * Math.cos(angle),
];

/** @param {Pose} pose */
function clashesIn(pose) {
  const points = [...pose.values()].map(({ at }) => at);
  return sum(
    points.map(([x, y]) => points.filter((other) => Math.hypot(other[0] - x, other[1] - y) < LEAST_APART).length),
  );
}

/**
 * By least squares.
 * @param {Pose} pose
 * @param {Pose} model
 * @param {Pairing} piece
 */
function rotatedLike(pose, model, piece) {
  /** @type {(own: Pose, rows: number[]) => number[][]} */
  const centred = (own, rows) => {
    const points = rows.map((row) => placeIn(own, row));
    const middle = [0, 1].map((axis) => sum(points.map((point) => point[axis])) / rows.length);
    return points.map(([x, y]) => [x - middle[0], y - middle[1]]);
  };
  const [ones, others] = [centred(pose, [...piece.keys()]), centred(model, [...piece.values()])];
  const along = sum(ones.map(([x, y], i) => x * others[i][0] + y * others[i][1]));
  const across = sum(ones.map(([x, y], i) => x * others[i][1] - y * others[i][0]));
  const angle = Math.atan2(across, along);
  return {
    pose: new Map([...pose].map(([row, { at, isOver }]) => [row, { at: rotated(at, angle), isOver }])),
    agreement: Math.hypot(along, across),
  };
}
