// The page's numbers for bonds, as `types.d.ts` and _drawing/layouts/molecular.py define them.

/** @import { Dataset } from "../data/dataset.js" */

export const [SINGLE, AROMATIC, DOUBLE, TRIPLE] = [2, 3, 4, 6];
export const [WEDGE, HASH, FIXED] = [1, 2, 3];

/**
 * -1 if they have none.
 * @param {Dataset} data
 * @param {number} from
 * @param {number} to
 */
function edgeBetween({ edgeOffsets, edgeChildren }, from, to) {
  for (let edge = edgeOffsets[from]; edge < edgeOffsets[from + 1]; edge++) if (edgeChildren[edge] === to) return edge;
  return -1;
}

/** @type {(data: Dataset, from: number, to: number) => number} 0 if there is none. */
export const bondBetween = (data, from, to) => data.page.edges.bonds?.[edgeBetween(data, from, to)] ?? 0;

/** @type {(data: Dataset, from: number, to: number) => number} */
export const stereoBetween = (data, from, to) => data.page.edges.stereo?.[edgeBetween(data, from, to)] ?? 0;

/** @type {(data: Dataset, row: number) => boolean} */
export const isAromatic = (data, row) => data.edgesFrom(row).some((edge) => data.page.edges.bonds?.[edge] === AROMATIC);

/**
 * Such as ["N", "+"].
 * @param {string} symbol
 */
export function elementAndCharge(symbol) {
  return /** @type {string[]} */ (/^([A-Za-z*]*)(.*)$/s.exec(symbol)).slice(1);
}

/**
 * The atoms that hang on `to`, seen from `from`; null if their bond is in a ring.
 * @param {Dataset} data
 * @param {number} from
 * @param {number} to
 */
export function branchOf(data, from, to) {
  const rows = new Set([to]);
  for (const row of rows) {
    for (const next of data.children(row)) {
      if (next !== from) rows.add(next);
      else if (row !== to) return null;
    }
  }
  return rows;
}
