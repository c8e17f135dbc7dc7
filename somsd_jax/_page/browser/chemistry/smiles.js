// A SMILES as a pattern to look for. RDKit would do this, but it is ten times as large as a page.

import { sum } from "../base/arrays.js";
import { AROMATIC, DOUBLE, SINGLE, TRIPLE } from "./bonds.js";

/**
 * What is not written, any atom has.
 * @typedef {object} PatternAtom
 * @property {string} element
 * @property {boolean} isAromatic
 * @property {string} charge such as "+" or "-2"
 * @property {string} isotope
 * @property {string} hydrogens such as "H1"
 * @property {Map<number, number>} bonds by the other atom's place
 */

/** No sign between two aromatic atoms: their bond is aromatic, or the single one between two rings. */
export const UNWRITTEN = 0;
/** @type {Record<string, number>} */
const BOND_SIGNS = { "-": SINGLE, "/": SINGLE, "\\": SINGLE, ":": AROMATIC, "=": DOUBLE, "#": TRIPLE };
const SMILES_TOKEN = /\[[^\]]*\]|Cl|Br|%\d\d|./gs;
const BARE_ATOM = /^()(Cl|Br|[BCNOPSFIbcnops*])$/;
const BRACKET_ATOM = /^\[(\d*)([A-Z][a-z]?|se|as|te|[bcnops*])@{0,2}(H\d?)?(\++|-+|[-+]\d+)?(?::\d+)?\]$/;

/**
 * Null unless the text is a whole SMILES. Its stereochemistry is passed over.
 * @param {string} text
 */
export function readSmiles(text) {
  /** @type {PatternAtom[]} */
  const atoms = [];
  /** @type {Map<string, {atom: number, sign: string}>} */
  const openRings = new Map();
  const branches = [];
  let [last, sign] = [-1, ""];

  /** @type {(one: number, other: number, written: string) => void} */
  const join = (one, other, written) => {
    const bond = BOND_SIGNS[written] ?? (atoms[one].isAromatic && atoms[other].isAromatic ? UNWRITTEN : SINGLE);
    atoms[one].bonds.set(other, bond);
    atoms[other].bonds.set(one, bond);
  };

  for (const token of text.match(SMILES_TOKEN) ?? []) {
    const [atom, ring] = [patternAtom(token), openRings.get(token)];
    if (atom) {
      atoms.push(atom);
      if (last >= 0) join(last, atoms.length - 1, sign);
      [last, sign] = [atoms.length - 1, ""];
    } else if (last < 0) return null;
    else if (/^%?\d+$/.test(token)) {
      if (ring?.atom === last) return null;
      if (ring) join(ring.atom, last, sign || ring.sign);
      if (!openRings.delete(token)) openRings.set(token, { atom: last, sign });
      sign = "";
    } else if (sign) return null;
    else if (token in BOND_SIGNS) sign = token;
    else if (token === "(") branches.push(last);
    else if (token === ")" && branches.length) last = branches.pop() ?? -1;
    else if (token === ".") last = -1;
    else return null;
  }
  return last < 0 || sign || openRings.size || branches.length ? null : atoms;
}

/**
 * @param {string} token
 * @returns {PatternAtom | null}
 */
function patternAtom(token) {
  const [, isotope, symbol, hydrogens = "", signs = ""] = BARE_ATOM.exec(token) ?? BRACKET_ATOM.exec(token) ?? [];
  if (!symbol) return null;
  const size = /\d/.test(signs) ? Number(signs.slice(1)) : signs.length;
  return {
    element: symbol[0].toUpperCase() + symbol.slice(1),
    isAromatic: /^[a-z]/.test(symbol),
    charge: size ? `${signs[0]}${size > 1 ? size : ""}` : "",
    isotope,
    hydrogens: hydrogens === "H" ? "H1" : hydrogens,
    bonds: new Map(),
  };
}

/**
 * Makes aromatic the rings of five and six that are written with double bonds and have six π electrons.
 * @param {PatternAtom[]} atoms
 */
export function findAromaticRings(atoms) {
  /** @type {(path: number[]) => number[][]} Those that go on from this path, and in which its first is the lowest. */
  const ringsFrom = (path) =>
    [...atoms[path[path.length - 1]].bonds.keys()].flatMap((next) => {
      if (next === path[0]) return path.length >= 5 ? [path] : [];
      return next > path[0] && path.length < 6 && !path.includes(next) ? ringsFrom([...path, next]) : [];
    });
  const rings = atoms.flatMap((_, atom) => ringsFrom([atom]));
  const inRings = new Set(rings.flat());

  /** @param {number} atom */
  const electrons = (atom) => {
    const [partner] = [...atoms[atom].bonds].find(([, bond]) => bond === DOUBLE) ?? [];
    if (partner === undefined) return ["N", "O", "S", "Se"].includes(atoms[atom].element) ? 2 : NaN;
    return inRings.has(partner) || atoms[partner].element === "C" ? 1 : 0;
  };
  for (const ring of rings.filter((own) => sum(own.map(electrons)) === 6)) {
    ring.forEach((atom, i) => {
      const next = ring[(i + 1) % ring.length];
      atoms[atom].isAromatic = true;
      atoms[atom].bonds.set(next, AROMATIC);
      atoms[next].bonds.set(atom, AROMATIC);
    });
  }
}
