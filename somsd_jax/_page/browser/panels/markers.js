// The units that mark a class or the target.

/** @import { Store } from "../data/store.js" */
import { byId, html, replace } from "../base/dom.js";
import { counted, dotted, formatted, percent } from "../base/text.js";
import { showUnit } from "../data/actions.js";
import { entriesAt } from "../data/dataset.js";
import { memberPreview } from "../drawing/previews.js";
import { card, gallery, note } from "./lists.js";

/** @param {Marker} marker */
function marked({ name, mean, base }) {
  return name === null ? `a ${mean > base ? "high" : "low"} target` : `class ${name}`;
}

/** @param {Marker} marker */
function evidence({ name, per, holders, mean, base }) {
  if (name === null) return `mean ${formatted(mean)} in ${counted(holders, per)}, against ${formatted(base)} in all`;
  return `${percent(mean)} of ${counted(holders, per)}, against ${percent(base)} of all`;
}

/** @param {Marker} marker */
export function markerText(marker) {
  return `${marked(marker)}: ${evidence(marker)}`;
}

/** @param {Store} store */
export function showMarkers(store) {
  const { data } = store;
  const { markers } = data.page;
  const menu = /** @type {HTMLSelectElement} */ (byId("marked"));
  const kinds = [...new Set(markers.map(marked))].sort(new Intl.Collator("en", { numeric: true }).compare);
  replace(menu, [new Option("anything", ""), ...kinds.map((kind) => new Option(kind, kind))]);
  menu.onchange = () => store.update({ marked: menu.value });

  /** @param {Marker} marker */
  function draw(marker) {
    const { level, unit, name, per, p } = marker;
    const [typical] = entriesAt(data.levels[level].typical, unit);
    const where = dotted(
      `unit ${data.lattice.name(unit)}`,
      data.levels.length > 1 && `level ${level}`,
      p < 1e-99 ? "p < 1e-99" : `p = ${formatted(p, 2)}`,
    );
    const colour = name === null ? `target:${per}` : `share:${name}`;
    const preview = typical ? memberPreview(data, level, typical[0]) : [];
    const own = card(preview, marked(marker), evidence(marker), () =>
      showUnit(store, unit, { level, colour, only: -1 }),
    );
    own.append(html("small", {}, where));
    return own;
  }

  store.watch(["tab", "marked"], (state) => {
    if (state.tab !== "markers") return;
    menu.value = kinds.includes(state.marked) ? state.marked : "";
    const listed = markers.filter((marker) => !menu.value || marked(marker) === menu.value);
    const summary = listed.length
      ? `${counted(listed.length, "marker")}, the surest first. Each p is corrected for all the tests.`
      : "No unit passed the test, which allows for chance.";
    const skipped = !data.page.hasFewClasses && note("The classes are too many to test here; find_markers tests them.");
    replace(byId("marker-list"), [skipped, note(summary), gallery(listed, draw, 12)]);
    byId("marker-list").scrollTop = 0;
  });
}
