/** @import { Store } from "../data/store.js" */
import { range, sum } from "../base/arrays.js";
import { html } from "../base/dom.js";
import { counted, dotted, formatted } from "../base/text.js";
import { select, showRegion, showUnit } from "../data/actions.js";
import { entriesAt } from "../data/dataset.js";
import { regionNames } from "../data/variables.js";
import { nameColour } from "../drawing/colours.js";
import { memberPreview } from "../drawing/previews.js";
import { card, gallery, link, note, part } from "./lists.js";
import { outcomeFacts } from "./selection.js";

/**
 * Its units, the busiest first, and their hits in all.
 * @param {Store} store
 * @param {number} region
 */
function unitsOfRegion({ data, state }, region) {
  const { hits, regionOfUnit } = data.levels[state.level];
  const units = data.lattice.units.filter((unit) => regionOfUnit[unit] === region).sort((a, b) => hits[b] - hits[a]);
  return { units, hits: sum(units.map((unit) => hits[unit])) };
}

/** @param {Store} store */
export function regionsContents(store) {
  const { data, state } = store;
  const { regions } = data.levels[state.level];
  const names = regionNames(regions);
  /** @param {number} region */
  const draw = (region) => {
    const [{ row }, { units, hits }] = [regions[region], unitsOfRegion(store, region)];
    const remark = dotted(counted(units.length, "unit"), counted(hits, "hit"));
    const own = card(row < 0 ? [] : memberPreview(data, state.level, row), names[region], remark, () =>
      showRegion(store, region),
    );
    own.style.boxShadow = `inset 0 3px ${nameColour(region)}`;
    return own;
  };
  return [
    note("Each vertex lands on a unit, among similar ones. Choose a unit or a region."),
    gallery(range(regions.length), draw, 12),
  ];
}

/** @param {Store} store */
export function regionContents(store) {
  const { data } = store;
  const { level, region } = store.state;
  const { regions, regionOfGraph, typical, hits } = data.levels[level];
  const [graphs, main] = [data.holdersOfRegion(level, region), regionOfGraph.filter((own) => own === region)];
  const used = unitsOfRegion(store, region).units.filter((unit) => hits[unit]);
  /** @param {number} unit */
  const draw = (unit) => {
    const [first] = entriesAt(typical, unit);
    const preview = first ? memberPreview(data, level, first[0]) : [];
    return card(preview, `Unit ${data.lattice.name(unit)}`, counted(hits[unit], "hit"), () => showUnit(store, unit));
  };
  const choose = (/** @type {string} */ test) => () => select(store, { find: `${test}: ${region}`, lasso: "" });
  const held = data.isSample ? " in the sample" : "";
  return [
    html(
      "p",
      { class: "facts" },
      graphs.length > 0 && link(`select its ${counted(graphs.length, "graph")}${held}`, choose("region")),
      main.length > 0 &&
        main.length < graphs.length &&
        link(`the ${formatted(main.length)} whose main region it is`, choose("main region")),
    ),
    note(regions[region].summary, " ", dotted(...outcomeFacts(store, graphs))),
    used.length > 0 && part("Its units, the busiest first", gallery(used, draw)),
  ];
}
