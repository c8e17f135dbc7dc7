// What the map and the atlas can be coloured by. Each colouring is computed when it is chosen.

/** @import { Dataset } from "./dataset.js" */
import { commonest, range, sum } from "../base/arrays.js";
import { percent } from "../base/text.js";
import { entriesAt } from "./dataset.js";
import { regionNames, valuesOf, variablesOf } from "./variables.js";

export const PLURALS = { graph: "graphs", vertex: "vertices" };
const GROUPS = { graph: "Of the graphs", vertex: "Of the vertices" };

/** @type {(variable: Variable) => string} */
const groupOf = ({ key, per }) => (key.startsWith("prediction:") ? "Of the predictor" : GROUPS[per]);

/** @type {(group: string, key: string, title: string, make: () => Omit<Colouring, "title">) => ColouringChoice} */
const choice = (group, key, title, make) => ({ group, key, title, make: () => ({ title, ...make() }) });

/**
 * @param {Dataset} data
 * @param {number} level
 */
export function mapColourings(data, level) {
  const { hits, regions, regionOfUnit, indices } = data.levels[level];
  const variables = variablesOf(data, level).filter(({ key }) => !["class", "cluster"].includes(key));
  return [
    choice("Map", "cluster", "Region", () => ({
      values: regionOfUnit,
      names: regionNames(regions),
      isRegions: true,
      note: "faint units have no hits",
    })),
    choice("Map", "hits", "Hits", () => ({
      values: Array.from(hits, (count) => count || NaN),
      isLogarithmic: true,
      note: "logarithmic",
    })),
    ...classColourings(data, level),
    ...indices.map(({ key, title, values }) => choice("Indices", key, title, () => ({ values }))),
    ...variables.map((variable) =>
      choice(groupOf(variable), variable.key, variable.title, () => {
        const items = (/** @type {number} */ unit) =>
          variable.per === "graph" ? data.holders(level, unit) : data.members(level, unit);
        const over = `a unit's ${PLURALS[variable.per]}${data.isSample ? " in the sample" : ""}`;
        return {
          values: data.lattice.units.map((unit) => summary(data, variable, items(unit))),
          names: variable.names,
          isSigned: variable.key === "prediction:share",
          note: `${variable.names ? "the commonest among" : "the mean of"} ${over}`,
        };
      }),
    ),
  ];
}

/**
 * @param {Dataset} data
 * @param {number} level
 */
function classColourings(data, level) {
  const { classes, rootClasses } = data.levels[level];
  const [names, over] = [data.page.classNames, `a unit's ${PLURALS[data.page.classPer]}`];
  /** @param {(entries: [number, number][]) => number} value */
  const byUnit = (value) => data.lattice.units.map((unit) => value(entriesAt(classes, unit)));
  const majority = choice("Classes", "class", "Class", () => ({
    values: byUnit((entries) => entries[0]?.[0] ?? NaN),
    names,
    note: `the commonest among ${over}`,
  }));
  const ofRoots = choice("Classes", "root_class", "Class of the roots", () => ({
    values: Array.from(rootClasses ?? [], (number) => (number < 0 ? NaN : number)),
    names,
  }));
  const shares = (data.page.hasFewClasses ? names : []).map((name, number) =>
    choice("Classes", `share:${name}`, `Share of class ${name}`, () => ({
      values: byUnit((entries) => (entries.find(([own]) => own === number)?.[1] ?? 0) / totalOf(entries)),
      base: data.baseRates[number],
      note: `of ${over}; the base rate is ${percent(data.baseRates[number])}`,
    })),
  );
  return names.length ? [majority, ...(rootClasses ? [ofRoots] : []), ...shares] : [];
}

/** @param {[unknown, number][]} entries */
export function totalOf(entries) {
  return sum(entries.map(([, count]) => count));
}

/**
 * @param {Dataset} data
 * @param {number} level
 */
export function atlasColourings(data, level) {
  const variables = variablesOf(data, level).filter(
    ({ key, per, names }) => (per === "graph" || !names) && key !== "prediction:share",
  );
  return variables.map((variable) =>
    choice(groupOf(variable), variable.key, variable.title, () =>
      variable.per === "graph"
        ? { values: valuesOf(data, variable), names: variable.names, isRegions: variable.key === "cluster" }
        : {
            values: range(data.count).map((graph) => summary(data, variable, data.rows(graph))),
            note: "the mean of the vertices",
          },
    ),
  );
}

/**
 * The mean of these graphs' or vertices' numbers, or their commonest name.
 * @param {Dataset} data
 * @param {Variable} variable
 * @param {ArrayLike<number>} items
 */
function summary(data, variable, items) {
  const values = valuesOf(data, variable);
  const known = Array.from(items, (item) => values[item]).filter((value) => !Number.isNaN(value));
  if (variable.names) return commonest(known)[0]?.[0] ?? NaN;
  return sum(known) / known.length;
}
