// The panel under the map: a unit, a region, or all the regions.

/** @import { Store } from "../data/store.js" */
import { commonest } from "../base/arrays.js";
import { html } from "../base/dom.js";
import { counted, dotted, formatted, percent } from "../base/text.js";
import { select, showGraph, showRegion, showUnit } from "../data/actions.js";
import { PLURALS, totalOf } from "../data/colourings.js";
import { entriesAt } from "../data/dataset.js";
import { regionNames } from "../data/variables.js";
import { memberPreview } from "../drawing/previews.js";
import { drawGraph } from "../drawing/structure.js";
import { drawingAsSvg, FILE_ROOM } from "../views/saving.js";
import { card, copyable, gallery, link, listRow, note, pagedList, part } from "./lists.js";
import { markerText } from "./markers.js";
import { Panel } from "./panel.js";
import { regionContents, regionsContents } from "./regions.js";

const FIRST_COUNTS = 6;

/** @param {Store} store */
export function showUnitPanel(store) {
  const [{ data }, panel] = [store, new Panel(store, "unit")];
  store.watch(["level", "unit", "from", "region"], ({ level, unit, from, region }) => {
    const sheet = { key: [level, unit, region].join(), place: { level, unit, from, region }, canClose: true };
    const { regions, typical } = data.levels[level];
    if (unit >= 0) {
      const [member] = entriesAt(typical, unit);
      const picture = member && (() => unitFile(store, member[0]));
      panel.show({ ...sheet, title: `Unit ${data.lattice.name(unit)}`, contents: unitContents(store), picture });
    } else if (region >= 0) {
      panel.show({ ...sheet, title: `Region ${regionNames(regions)[region]}`, contents: regionContents(store) });
    } else panel.show({ ...sheet, key: "", title: "Regions", contents: regionsContents(store), canClose: false });
  });
}

/** @param {Store} store */
function markersHere({ data, state }) {
  return data.page.markers.filter(({ level, unit }) => level === state.level && unit === state.unit).slice(0, 3);
}

/**
 * @param {Store} store
 * @param {number} row the unit's most typical
 */
function unitFile(store, row) {
  const [{ data }, { level, unit }, markers] = [store, store.state, markersHere(store)];
  const graph = data.owners[row];
  const captions = [
    dotted(markers[0]?.part, `unit ${data.lattice.name(unit)}`, data.levels.length > 1 && `level ${level}`),
    ...markers.map((marker) => `A marker of ${markerText(data, marker)}`),
    `Marked in ${data.graphs.ids[graph]}: ${reachText(data.levels[level].reach, data.page.directed)}`,
  ];
  const marks = { focus: row, seen: data.seen(level, row) };
  return drawingAsSvg(captions, drawGraph(data, graph, marks, FILE_ROOM).picture);
}

/** @param {Store} store */
function unitContents(store) {
  const { data } = store;
  const { level, unit } = store.state;
  const { hits, regions, regionOfUnit, typical, reach } = data.levels[level];
  const [members, region] = [data.members(level, unit), regionOfUnit[unit]];
  const find = `unit: ${data.lattice.coordinates(unit)}`;
  const facts = html(
    "p",
    { class: "facts" },
    html("span", {}, counted(hits[unit], "hit")),
    members.length > 0 &&
      link(
        `select its ${counted(data.holders(level, unit).length, "graph")}${data.isSample ? " in the sample" : ""}`,
        () => select(store, { find, lasso: "" }),
      ),
    link(`region ${regionNames(regions)[region]}`, () => showRegion(store, region)),
  );
  if (!hits[unit]) return [facts, note("No vertex lands here.")];

  /** @param {[number, number]} entry */
  const example = ([row, count]) => {
    const name = `${data.graphName(data.owners[row])} ${data.vertexName(row)}`;
    const remark = dotted(data.outcome(data.owners[row]), `${counted(count, "hit")} like it`);
    return card(memberPreview(data, level, row), name, remark, () =>
      showGraph(store, data.owners[row], { vertex: row }),
    );
  };
  /** @param {number} row */
  const member = (row) => {
    const graph = data.owners[row];
    const value = dotted(data.page.kind === "sentence" && data.text(row), data.vertexName(row));
    return listRow(data.graphName(graph), data.outcome(graph), value, {
      onclick: () => showGraph(store, graph, { vertex: row }),
    });
  };
  const isSampled = members.length < hits[unit];
  return [
    facts,
    ...markersHere(store).map((marker) =>
      html("p", { class: "finding" }, copyable(marker.part), ` marks ${markerText(data, marker)}.`),
    ),
    part(
      "Typical members",
      gallery(entriesAt(typical, unit), example, data.page.kind === "sentence" ? 2 : 3),
      note(`Marked: ${reachText(reach, data.page.directed)}.`),
    ),
    isSampled &&
      note(`Except for the classes, these lists count the ${counted(members.length, "hit")} in this page's sample.`),
    html("div", { class: "columns" }, ...tallies(store, [...members])),
    part("Members", pagedList(members, member, { first: FIRST_COUNTS })),
  ];
}

/**
 * @param {Reach} reach
 * @param {boolean} directed
 */
export function reachText({ steps, up, below }, directed) {
  const near = steps > 0 && `all within ${counted(steps, "step")}${up || !directed ? "" : " below it"}`;
  const rest = below && (near && up ? "all below those" : "all below it");
  const parts = [up || !below ? near : false, rest].filter(Boolean);
  return parts.length
    ? `the vertex, and what the unit sees: ${parts.join(", and ")}`
    : "the vertex, which is all that the unit sees";
}

/**
 * @param {Store} store
 * @param {number[]} members
 */
function tallies(store, members) {
  const { data } = store;
  const { level, unit, from } = store.state;
  const { winners, classes } = data.levels[level];

  /**
   * @template T
   * @param {string} title
   * @param {[T, number][]} entries
   * @param {(value: T, share: number) => [name: string, remark?: Child, onclick?: () => void]} describe
   */
  function bars(title, entries, describe) {
    const total = totalOf(entries);
    /** @param {[T, number]} entry */
    const bar = ([value, count]) => {
      const [name, remark, onclick] = describe(value, count / total);
      return listRow(name, remark, formatted(count), {
        class: "bar-row",
        style: `--share: ${(100 * count) / total}%`,
        onclick,
      });
    };
    return entries.length > 0 && part(title, pagedList(entries, bar, { first: FIRST_COUNTS }));
  }

  /** @type {(title: string, others: number[]) => Child} The unit that led here comes first, however rare. */
  const links = (title, others) => {
    const entries = commonest(others.map((row) => winners[row]));
    entries.sort((a, b) => Number(b[0] === from) - Number(a[0] === from));
    return bars(title, entries, (other) => {
      const [typical] = entriesAt(data.levels[level].typical, other);
      const remark = dotted(typical && data.shortLabel(typical[0]), other === from && "you came from here");
      return [data.lattice.name(other), remark, () => showUnit(store, other, { from: unit })];
    });
  };

  const words = data.page.kind === "sentence" ? members.map((row) => data.text(row)).filter(Boolean) : [];
  return [
    bars("Labels", commonest(members.map((row) => data.shortLabel(row))), (label) => [label]),
    bars("Words", commonest(words), (word) => [word]),
    bars(`Classes of its ${PLURALS[data.page.classPer]}`, entriesAt(classes, unit), (number, share) => [
      data.page.classNames[number],
      `${percent(share)}, base ${percent(data.baseRates[number])}`,
    ]),
    links(
      data.page.directed ? "Children land on" : "Neighbours land on",
      members.flatMap((row) => data.children(row)),
    ),
    links(
      "Parents land on",
      members.flatMap((row) => data.parents(row)),
    ),
  ];
}
