// Which molecules hold a pattern.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { PatternAtom } from "./smiles.js" */
import { AROMATIC, bondBetween, elementAndCharge, isAromatic, SINGLE } from "./bonds.js";
import { findAromaticRings, UNWRITTEN } from "./smiles.js";

/** On average for each atom of the data. A long chain can be tried through a cage for ever. */
const MOST_TRIES = 200;

/**
 * Null if the search was given up.
 * @param {Dataset} data
 * @param {PatternAtom[]} pattern
 */
export function holdersOfPattern(data, pattern) {
  if (data.page.edges.bonds?.includes(AROMATIC)) findAromaticRings(pattern);
  const tests = pattern.map((atom) => atomTest(data, atom));
  const earlier = pattern.map(({ bonds }, atom) => [...bonds].filter(([other]) => other < atom));
  let left = MOST_TRIES * data.owners.length + 1e6;

  /** @type {(graph: number, found: number[]) => boolean} Whether the rest follows the rows of its first atoms. */
  function extend(graph, found) {
    if (found.length === pattern.length) return true;
    const bonds = earlier[found.length];
    for (const row of bonds.length ? data.children(found[bonds[0][0]]) : data.rows(graph)) {
      if (left-- < 0) return false;
      if (found.includes(row) || !tests[found.length](row)) continue;
      if (!bonds.every(([other, wanted]) => bondFits(wanted, bondBetween(data, found[other], row)))) continue;
      if (extend(graph, [...found, row])) return true;
    }
    return false;
  }

  const holders = new Set();
  for (let graph = 0; graph < data.count; graph++) {
    const rows = data.rows(graph);
    if (rows.length >= pattern.length && tests.every((test) => rows.some(test)) && extend(graph, []))
      holders.add(graph);
  }
  return left < 0 ? null : holders;
}

/** @type {(wanted: number, bond: number) => boolean} */
const bondFits = (wanted, bond) => (wanted === UNWRITTEN ? bond === AROMATIC || bond === SINGLE : bond === wanted);

/**
 * A charge or a count of hydrogens is asked for only of data that records them.
 * @param {Dataset} data
 * @param {PatternAtom} atom
 * @returns {(row: number) => boolean}
 */
function atomTest(data, atom) {
  const { names, values } = /** @type {Texts} */ (data.vertices.texts);
  const symbols = names.map(elementAndCharge);
  const asksCharge = atom.charge && (data.vertexVariable("hydrogens") || symbols.some(([, charge]) => charge));
  const asksHydrogens = atom.hydrogens && data.vertexVariable("hydrogens");
  const fits = symbols.map(
    ([element, charge]) =>
      (atom.element === "*" || element === atom.element) && (!asksCharge || charge === atom.charge),
  );
  return (row) =>
    fits[values[row]] &&
    (!atom.isAromatic || isAromatic(data, row)) &&
    (!asksHydrogens || data.vertexText("hydrogens", row) === atom.hydrogens) &&
    (!atom.isotope || data.vertexText("isotope", row) === atom.isotope);
}
