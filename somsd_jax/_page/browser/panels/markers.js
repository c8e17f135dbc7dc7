// The units that mark a class or the target.

/** @import { Dataset } from "../data/dataset.js" */
/** @import { Store } from "../data/store.js" */
import { byId, html, replace } from "../base/dom.js";
import { counted, dotted, formatted, percent } from "../base/text.js";
import { showUnit } from "../data/actions.js";
import { PLURALS } from "../data/colourings.js";
import { entriesAt } from "../data/dataset.js";
import { memberPreview } from "../drawing/previews.js";
import { copyable, gallery, note } from "./lists.js";

/**
 * @param {Dataset} data
 * @param {Marker} marker
 */
function marked(data, { name, per, mean, base }) {
  const target = data.page.variables.find(({ key }) => key === `target:${per}`);
  return name === null ? `${mean > base ? "high" : "low"} ${target?.title}` : `class ${name}`;
}

/**
 * @param {Dataset} data
 * @param {Marker} marker
 */
export function markerText(data, marker) {
  const { name, per, holders, mean, base } = marker;
  const evidence =
    name === null
      ? `mean ${formatted(mean)} in ${counted(holders, per)}, against ${formatted(base)} in all`
      : `${percent(mean)} of ${counted(holders, per)}, against ${percent(base)} of all`;
  return `${marked(data, marker)}: ${evidence}`;
}

/** @param {Store} store */
export function showMarkers(store) {
  const { data } = store;
  const markers = data.page.markers.filter(({ standsFor }) => standsFor);
  const menu = /** @type {HTMLSelectElement} */ (byId("marked"));
  const kinds = [...new Set(markers.map((marker) => marked(data, marker)))].sort(
    new Intl.Collator("en", { numeric: true }).compare,
  );
  replace(menu, [new Option("anything", ""), ...kinds.map((kind) => new Option(kind, kind))]);
  menu.onchange = () => store.update({ marked: menu.value });

  /** @param {Marker} marker */
  function draw(marker) {
    const { level, unit, name, per, p, standsFor } = marker;
    const [typical] = entriesAt(data.levels[level].typical, unit);
    const where = dotted(
      `unit ${data.lattice.name(unit)}`,
      data.levels.length > 1 && `level ${level}`,
      p < 1e-99 ? "p < 1e-99" : `p = ${formatted(p, 2)}`,
      standsFor > 1 && `${formatted(standsFor - 1)} more with nearly the same ${PLURALS[per]}`,
    );
    const colour = name === null ? `target:${per}` : `share:${name}`;
    const preview = typical ? memberPreview(data, level, typical[0]) : [];
    const onclick = () => showUnit(store, unit, { level, colour, only: -1 });
    const evidence = [html("span", {}, markerText(data, marker)), html("small", {}, where)];
    // The title stands outside the button, in which text cannot be selected.
    return html(
      "div",
      { class: "card marker" },
      copyable(marker.part),
      html("button", { onclick }, ...preview, ...evidence),
    );
  }

  store.watch(["tab", "marked"], (state) => {
    if (state.tab !== "markers") return;
    menu.value = kinds.includes(state.marked) ? state.marked : "";
    const listed = markers.filter((marker) => !menu.value || marked(data, marker) === menu.value);
    const summary = listed.length
      ? `${counted(listed.length, "marker")}, the surest first. Each p is corrected for all the tests.`
      : "No unit passed the test, which allows for chance.";
    const skipped = !data.page.hasFewClasses && note("The classes are too many to test here; find_markers tests them.");
    replace(byId("marker-list"), [skipped, note(summary), gallery(listed, draw, 12)]);
    byId("marker-list").scrollTop = 0;
  });
}
