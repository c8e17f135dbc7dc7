// What two molecules have in common. The search is greedy: it is quick, and for close relatives it finds the most.

/** @import { Dataset } from "../data/dataset.js" */
import { cheapest, commonest } from "../base/arrays.js";
import { bondBetween, branchOf, isAromatic } from "./bonds.js";

/** @typedef {Map<number, number>} Pairing from the rows of one molecule to those of the other */

export const MOST_MATCHED_ATOMS = 150;
const [SEEDS, LEAST_PIECE] = [8, 3];

/**
 * Connected pieces that both have, the largest first.
 * @param {Dataset} data
 * @param {number} graph
 * @param {number} other
 * @returns {Pairing[]}
 */
export function commonPieces(data, graph, other) {
  const [ones, others] = [data.rows(graph), data.rows(other)];
  if (Math.max(ones.length, others.length) > MOST_MATCHED_ATOMS) return [];
  const kinds = new Map([...ones, ...others].map((row) => [row, atomKind(data, row)]));
  const views = new Map([...ones, ...others].map((row) => [row, viewFrom(data, row, kinds)]));
  let free = ones
    .flatMap((one) => others.filter((own) => kinds.get(own) === kinds.get(one)).map((own) => [one, own]))
    .map(([one, own]) => ({ one, own, likeness: overlap(views.get(one) ?? new Map(), views.get(own) ?? new Map()) }))
    .sort((a, b) => b.likeness - a.likeness);

  const pieces = [];
  while (free.length) {
    const ranks = new Map(free.map(({ one, own }, rank) => [`${one} ${own}`, rank]));
    const grown = free.slice(0, SEEDS).map(({ one, own }) => grownFrom(data, one, own, ranks));
    const piece = grown[cheapest(grown.length, (i) => -sizeOfPiece(data, grown[i]))];
    if (pieces.length && piece.size < LEAST_PIECE) break;
    pieces.push(piece);
    const taken = new Set(piece.values());
    free = free.filter(({ one, own }) => !piece.has(one) && !taken.has(own));
  }
  return pieces;
}

/**
 * Its atoms, and the bonds that both have between those.
 * @param {Dataset} data
 * @param {Pairing} piece
 */
function sizeOfPiece(data, piece) {
  const bonds = data.edgesAmong([...piece.keys()]);
  return (
    piece.size + bonds.filter(({ from, to }) => bondBetween(data, piece.get(from) ?? -1, piece.get(to) ?? -1)).length
  );
}

/**
 * Only atoms of one kind are paired.
 * @param {Dataset} data
 * @param {number} row
 */
function atomKind(data, row) {
  const isInRing = data.children(row).some((next) => !branchOf(data, row, next));
  return [data.text(row), data.vertexText("isotope", row), isAromatic(data, row), isInRing].join();
}

/**
 * The weight of each kind of atom, and of each number of bonds, at each distance. The near ones count most.
 * @param {Dataset} data
 * @param {number} row
 * @param {Map<number, string>} kinds
 */
function viewFrom(data, row, kinds) {
  const distances = new Map([[row, 1]]);
  for (const [atom, distance] of distances) {
    for (const next of data.children(atom)) if (!distances.has(next)) distances.set(next, distance + 1);
  }
  const seen = commonest(
    [...distances].flatMap(([atom, distance]) => [
      `${distance} ${kinds.get(atom)}`,
      `${distance} ${data.vertices.degrees[atom]}`,
    ]),
  );
  return new Map(seen.map(([key, count]) => [key, count / Number.parseInt(key, 10)]));
}

/**
 * @param {Map<string, number>} one
 * @param {Map<string, number>} other
 */
function overlap(one, other) {
  let shared = 0;
  for (const [key, weight] of one) shared += Math.min(weight, other.get(key) ?? 0);
  return shared;
}

/**
 * From one pair along equal bonds, always to the best pair in reach.
 * @param {Dataset} data
 * @param {number} one
 * @param {number} other
 * @param {Map<string, number>} ranks of the pairs that may be made
 * @returns {Pairing}
 */
function grownFrom(data, one, other, ranks) {
  const [piece, taken] = [new Map(), new Set()];
  let reached = [{ a: one, b: other, rank: 0 }];
  while (reached.length) {
    const best = reached[cheapest(reached.length, (i) => reached[i].rank)];
    piece.set(best.a, best.b);
    taken.add(best.b);
    for (const a of data.children(best.a)) {
      for (const b of data.children(best.b)) {
        const rank = ranks.get(`${a} ${b}`);
        const isAlike = bondBetween(data, best.a, a) === bondBetween(data, best.b, b);
        if (rank !== undefined && isAlike) reached.push({ a, b, rank });
      }
    }
    reached = reached.filter(({ a, b }) => !piece.has(a) && !taken.has(b));
  }
  return piece;
}
