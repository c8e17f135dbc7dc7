// What the text of a search means. docs/explorer.md lists its forms.

/** @import { Dataset } from "./dataset.js" */
import { range } from "../base/arrays.js";
import { shortened } from "../base/text.js";
import { readSmiles } from "../chemistry/smiles.js";
import { holdersOfPattern } from "../chemistry/substructure.js";
import { valuesOf, variablesOf } from "./variables.js";

/** @typedef {{holds: (graph: number) => boolean, meaning: string}} Condition */

/** Its message is for the reader. */
export class NotUnderstood extends Error {}

/** @type {Record<string, (value: number, bound: number) => boolean>} */
const COMPARISONS = {
  "=": (value, bound) => value === bound,
  "!=": (value, bound) => value !== bound && !Number.isNaN(value),
  "<": (value, bound) => value < bound,
  "<=": (value, bound) => value <= bound,
  ">": (value, bound) => value > bound,
  ">=": (value, bound) => value >= bound,
};
/** @type {Record<string, string>} */
const SIGN_SPELLINGS = { ":": "=", "==": "=", "": "=", "≤": "<=", "≥": ">=", "≠": "!=" };
const SIGN_AND_VALUE = /^\s*(<=|>=|!=|==|[:=<>≤≥≠]|\s)\s*(.*)$/s;
const BOUND_FIRST = /^(-?[\d.]+(?:e[-+]?\d+)?)\s*([<>]=?|[≤≥])\s*(.+?)\s*((?:[<>≤≥].*)?)$/is;
const OF_THE_MAP = /^(unit|region|main region)\s*[:= ]\s*(\(?\d[\d, ]*?\)?)(?: on level (\d+))?$/i;
const LACKS_LEVEL = /\b(unit\s*[:= ]\s*\(?\d+[, ]+\d+\)?|region\s*[:= ]\s*\d+)(?![\d)]| on level)/gi;
const MOST_NAMES_TOLD = 16;

/**
 * @param {Condition | NotUnderstood | null} found
 * @returns {found is Condition}
 */
const isCondition = (found) => found !== null && !(found instanceof NotUnderstood);

/**
 * Units and regions are each level's own, so a search says which before the page leaves that level.
 * @param {Dataset} data
 * @param {Pick<State, "find" | "level">} state
 */
export function pinnedToLevel(data, { find, level }) {
  return data.levels.length > 1 ? find.replace(LACKS_LEVEL, `$1 on level ${level}`) : find;
}

/**
 * @param {Dataset} data
 * @param {number} level
 * @param {string} text
 * @returns {Condition}
 */
export function readQuery(data, level, text) {
  const quoted = /^["“]([^"”]+)["”]$/.exec(text);
  if (quoted) return textCondition(data, quoted[1]);
  const whole = testIn(data, level, text);
  if (isCondition(whole)) return whole;
  const listed = idsCondition(data, text);
  if (listed) return listed;

  // "And" and "not" may be plain words, as in "black and white", unless they join a test or a quotation.
  const isPhrase = data.page.kind === "sentence" || isText(data, text);
  const canBeJoined = (/** @type {string} */ part) =>
    !isPhrase || /^["“]/.test(part) || testIn(data, level, part.replace(/^not\s+/i, ""));
  for (const [place, joint] of jointsOf(data, level).entries()) {
    const parts = text.split(joint);
    if (parts.length > 1 && parts.some(canBeJoined)) {
      return joined(
        parts.map((part) => readQuery(data, level, part.trim())),
        place ? "and" : "or",
      );
    }
  }
  const [, denied] = /^not\s+(.+)$/is.exec(text) ?? [];
  if (denied && canBeJoined(denied)) {
    const { holds, meaning } = readQuery(data, level, denied);
    return { holds: (graph) => !holds(graph), meaning: `not ${meaning}` };
  }
  if (whole) throw whole;
  return bareCondition(data, level, text);
}

/**
 * What may stand between two conditions, the loosest first. Before a test, a comma or a space is enough.
 * @param {Dataset} data
 * @param {number} level
 */
function jointsOf(data, level) {
  const titles = ["target", "unit", "region", "id", ...variablesOf(data, level).map(({ title }) => title)];
  const named = `(?:${titles.map((title) => title.replace(/\W/g, "\\$&")).join("|")})`;
  const test = `(?:not\\s+)?(?:-?[\\d.]+\\s*[<>]=?\\s*${named}|${named}[\\s:=<>!])`;
  return [/\s+or\s+/i, /\s+(?:and|&&?)\s+/i, new RegExp(`(?<![<>=:\\s]|\\bnot|\\bmain)[,;]?\\s+(?=${test})`, "i")];
}

/**
 * @param {Condition[]} conditions
 * @param {"and" | "or"} word
 * @returns {Condition}
 */
function joined(conditions, word) {
  return {
    holds: (graph) => conditions[word === "or" ? "some" : "every"](({ holds }) => holds(graph)),
    meaning: conditions.map(({ meaning }) => meaning).join(` ${word} `),
  };
}

/**
 * A class, a substructure, text, or a label.
 * @param {Dataset} data
 * @param {number} level
 * @param {string} text
 * @returns {Condition}
 */
function bareCondition(data, level, text) {
  const [ofClass, ofLabel] = ["class", "label"].map((title) => testIn(data, level, `${title}: ${text}`));
  if (isCondition(ofClass)) return ofClass;
  const pattern = data.page.kind === "molecule" && readSmiles(text);
  if (pattern) {
    const holders = holdersOfPattern(data, pattern);
    if (!holders) throw new NotUnderstood("That substructure fits in too many ways to try. Make it more particular.");
    const stereo = /[@/\\]/.test(text) ? ", in any stereochemistry" : "";
    return { holds: (graph) => holders.has(graph), meaning: `the substructure ${text}${stereo}` };
  }
  if (isText(data, text)) return textCondition(data, text);
  if (isCondition(ofLabel)) return ofLabel;
  if (/[<>=:≤≥≠]/.test(text)) {
    const titles = variablesOf(data, level).map(({ title }) => title);
    throw new NotUnderstood(
      `“${text}” is no test that this page knows. It can test ${someOf(["Id", "Unit", "Region", ...titles])}.`,
    );
  }
  if (data.page.kind === "molecule") throw new NotUnderstood(`“${text}” is no SMILES, and no part of an id.`);
  return textCondition(data, text);
}

/**
 * Such as "class 4", "8 < target < 9" or "unit: 3,4". Null if the text names nothing to test.
 * @param {Dataset} data
 * @param {number} level
 * @param {string} text
 * @returns {Condition | NotUnderstood | null}
 */
function testIn(data, level, text) {
  const [, id] = /^id\s*[:=]\s*(.*)$/is.exec(text) ?? /^id (\S+)$/i.exec(text) ?? [];
  if (id !== undefined) return idsCondition(data, id) ?? new NotUnderstood(`No graph has the id “${id}”.`);
  const ofMap = OF_THE_MAP.exec(text);
  if (ofMap) return mapCondition(data, Number(ofMap[3] ?? level), ofMap[1].toLowerCase(), ofMap[2]);
  if (/^(unit|region)\s*[:=<>]/i.test(text)) return new NotUnderstood("Write it as “unit: 3,4” or “region: 4”.");

  // A bound that comes first is turned round: 8 < x < 9 is x > 8 and x < 9, of one vertex.
  const [, bound, sign, name, rest] = BOUND_FIRST.exec(text) ?? [];
  const query = name ? `${name} ${sign.replace(/[<>≤≥]/, (own) => "><≥≤"["<>≤≥".indexOf(own)])} ${bound}` : text;
  const named = variablesOf(data, level).flatMap((variable) =>
    [variable.title, ...(variable.key.startsWith("target:") ? ["target"] : [])].map((title) => ({ title, variable })),
  );
  for (const { title, variable } of named.sort((a, b) => b.title.length - a.title.length)) {
    const clause = SIGN_AND_VALUE.exec(query.slice(title.length));
    if (!clause || query.slice(0, title.length).toLowerCase() !== title.toLowerCase()) continue;
    const clauses = [clause, ...(rest ? [SIGN_AND_VALUE.exec(rest) ?? clause] : [])];
    const found = variableCondition(
      data,
      variable,
      clauses.map(([, own, value]) => [own.trim(), value]),
    );
    // With no sign, it may be plain words: "class of 1990".
    if (!(found instanceof NotUnderstood) || clause[1].trim() || data.page.kind !== "sentence") return found;
  }
  return null;
}

/**
 * @param {Dataset} data
 * @param {Variable} variable
 * @param {[sign: string, value: string][]} clauses
 * @returns {Condition | NotUnderstood}
 */
function variableCondition(data, variable, clauses) {
  const { title, names, per } = variable;
  /** @type {((value: number) => boolean)[]} */
  const tests = [];
  for (const [written, text] of clauses) {
    const sign = SIGN_SPELLINGS[written] ?? written;
    const wanted = names ? placeAmong(names, text) : Number(text.replace("−", "-") || NaN);
    if (names && /[<>]/.test(sign)) return new NotUnderstood(`${title} is a text, and so cannot be more or less.`);
    if (Number.isNaN(wanted)) {
      if (!names) return new NotUnderstood(`${title} needs a number${text && `, and “${text}” is none`}.`);
      return new NotUnderstood(`No ${title.toLowerCase()} is “${text}”. There are ${someOf(names)}.`);
    }
    const bound = variable.values instanceof Float32Array ? Math.fround(wanted) : wanted;
    tests.push((value) => COMPARISONS[sign](value, bound));
  }
  const [values, passes] = [valuesOf(data, variable), (/** @type {number} */ own) => tests.every((test) => test(own))];
  const meaning = `${title} ${clauses.map(([sign, text]) => `${sign.replace(":", "")} ${text}`.trim()).join(" and ")}`;
  if (per === "graph") return { holds: (graph) => passes(values[graph]), meaning };
  return {
    holds: (graph) => values.subarray(data.offsets[graph], data.offsets[graph + 1]).some(passes),
    meaning: `a vertex with ${meaning}`,
  };
}

/**
 * @param {Dataset} data
 * @param {number} level
 * @param {string} kind
 * @param {string} name
 * @returns {Condition | NotUnderstood}
 */
function mapCondition(data, level, kind, name) {
  if (level >= data.levels.length) return new NotUnderstood(`There is no level ${level}.`);
  const { regions, regionOfGraph } = data.levels[level];
  const number = kind === "unit" ? data.lattice.named(name) : Number(name);
  if (!(number >= 0 && (kind === "unit" || number < regions.length)))
    return new NotUnderstood(`There is no ${kind} ${name}.`);
  const where = data.levels.length > 1 ? ` of level ${level}` : "";
  if (kind === "main region")
    return { holds: (graph) => regionOfGraph[graph] === number, meaning: `main region ${number}${where}` };
  const holders = new Set(kind === "unit" ? data.holders(level, number) : data.holdersOfRegion(level, number));
  const place = kind === "unit" ? `on unit ${data.lattice.name(number)}` : `in region ${number}`;
  return { holds: (graph) => holders.has(graph), meaning: `a vertex ${place}${where}` };
}

/**
 * One id or a list, of which half at least are known; otherwise null.
 * @param {Dataset} data
 * @param {string} text
 * @returns {Condition | null}
 */
function idsCondition(data, text) {
  const ids = data.withId(text).length ? [text] : text.split(/[\s,;]+/).filter(Boolean);
  const unknown = ids.filter((id) => !data.withId(id).length);
  if (!ids.length || 2 * unknown.length > ids.length || unknown.some((id) => /^(and|or|not)$|[<>=:]/i.test(id)))
    return null;
  // "size 4" is no list.
  if (unknown.length && ids.length === 2 && !/[,;]/.test(text)) return null;
  const graphs = new Set(ids.flatMap((id) => data.withId(id)));
  const missing = unknown.length ? `; no graph has the id ${someOf(unknown)}` : "";
  return {
    holds: (graph) => graphs.has(graph),
    meaning: ids.length > 1 ? `a list of ids${missing}` : `the id ${text}`,
  };
}

/**
 * Case counts only where it tells two names apart. NaN for none.
 * @param {string[]} names
 * @param {string} text
 */
function placeAmong(names, text) {
  const lower = text.toLowerCase();
  const exact = names.findIndex((name) => name.trim() === text);
  const place = exact < 0 ? names.findIndex((name) => name.trim().toLowerCase() === lower) : exact;
  return place < 0 ? NaN : place;
}

/** @param {string[]} names */
function someOf(names) {
  const told = names.slice(0, MOST_NAMES_TOLD).map((name) => shortened(name, 30));
  return told.join(", ") + (names.length > told.length ? ` and ${names.length - told.length} more` : "");
}

/** @type {(data: Dataset, text: string) => boolean} Whether any graph has it as text. */
const isText = (data, text) => range(data.count).some(textCondition(data, text).holds);

/** @type {string[] | undefined} */
let searched;

/**
 * Within an id, a class, an attribute or a sentence. Never within a SMILES, where it would pass for a substructure.
 * @param {Dataset} data
 * @param {string} text
 * @returns {Condition}
 */
function textCondition(data, text) {
  const attributes = data.page.variables.filter(
    ({ key, names }) => key.startsWith("graph:") && key !== `graph:${data.page.smiles}` && names,
  );
  searched ??= range(data.count).map((graph) => {
    const texts = attributes.map((variable) => variable.names?.[valuesOf(data, variable)[graph]]);
    const words = data.page.kind === "sentence" ? data.sentence(graph) : "";
    const name = data.page.classNames[data.graphs.classes[graph]];
    return [data.graphs.ids[graph], name, ...texts, words].join("\n").toLowerCase();
  });
  const [texts, wanted] = [searched, text.toLowerCase()];
  return { holds: (graph) => texts[graph].includes(wanted), meaning: `the text “${text}”` };
}
