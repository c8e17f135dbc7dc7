// The header, the tabs, the theme, and the keys that work everywhere.

/** @import { Store } from "../data/store.js" */
import { byId, replace, themeColour } from "../base/dom.js";
import { counted, dotted } from "../base/text.js";
import { select } from "../data/actions.js";

/** @param {Store} store */
export function showShell(store) {
  const { title, totals, model, classNames, variables } = store.data.page;
  document.title = byId("title").textContent = title;
  byId("summary").textContent = dotted(counted(totals.graphs, "graph"), counted(totals.vertices, "vertex"), model);

  const root = document.documentElement;
  root.dataset.kind = store.data.page.kind;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => store.redraw();
  byId("theme").onclick = () => store.update({ theme: themeColour("theme") === "dark" ? "light" : "dark" });
  store.watch(["theme"], ({ theme }) => {
    const isDark = theme === "dark" || (theme !== "light" && prefersDark.matches);
    root.dataset.theme = isDark ? "dark" : "light";
    byId("theme").ariaPressed = String(isDark);
  });

  const levels = /** @type {HTMLSelectElement} */ (byId("level"));
  replace(
    levels,
    store.data.levels.map((_, level) => new Option(String(level))),
  );
  byId("levels").hidden = levels.length === 1;
  levels.onchange = () => {
    const [level, { vertex }] = [levels.selectedIndex, store.state];
    // A vertex is followed to its unit on the new level. Regions and their numbers are each level's own.
    const unit = vertex < 0 ? store.state.unit : store.data.levels[level].winners[vertex];
    store.update({ level, unit, from: -1, region: -1, only: -1 });
  };
  store.watch(["level"], ({ level }) => {
    levels.selectedIndex = level;
  });
  store.watch(["view"], ({ view }) => {
    root.dataset.view = view;
  });

  byId("markers-tab").hidden = !classNames.length && !variables.some(({ key }) => key.startsWith("target:"));
  byId("graphs-tab").onclick = () => store.update({ tab: "" });
  byId("markers-tab").onclick = () => store.update({ tab: "markers" });
  store.watch(["tab"], ({ tab }) => {
    for (const name of ["graphs", "markers"]) {
      byId(name).hidden = (name === "markers") !== (tab === "markers");
      byId(`${name}-tab`).ariaPressed = String(!byId(name).hidden);
    }
  });

  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("open-help").onclick = () => help.showModal();
  document.onkeydown = (event) => help.open || onKey(store, event);
}

/**
 * @param {Store} store
 * @param {KeyboardEvent} event
 */
function onKey(store, event) {
  const field = /** @type {HTMLInputElement} */ (byId("find"));
  const { graph, unit, region } = store.state;
  if (event.key === "/" && event.target !== field) {
    store.update({ tab: "" });
    field.focus();
    field.select();
  } else if (event.key !== "Escape") return;
  else if (graph >= 0) store.update({ graph: -1, vertex: -1 });
  else if (store.hasSelection) select(store, { find: "", lasso: "" });
  else if (unit >= 0 || region >= 0) store.update({ unit: -1, from: -1, region: -1 });
  event.preventDefault();
}
