// The header, the tabs, the theme, and the keys that work everywhere.

/** @import { Store } from "../data/store.js" */
import { byId, replace, themeColour } from "../base/dom.js";
import { counted, dotted } from "../base/text.js";
import { closePanel } from "../data/actions.js";
import { paneOf } from "../data/address.js";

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
    const [level, { vertex, unit: shown, level: before }] = [levels.selectedIndex, store.state];
    // A vertex is followed to its new unit only while its own is shown. Regions are each level's own.
    const isFollowed = vertex >= 0 && store.data.levels[before].winners[vertex] === shown;
    const unit = isFollowed ? store.data.levels[level].winners[vertex] : shown;
    store.update({ level, unit, from: -1, region: -1, only: -1 });
  };
  store.watch(["level"], ({ level }) => {
    levels.selectedIndex = level;
  });
  showSwitches(store);

  byId("markers-tab").hidden = !classNames.length && !variables.some(({ key }) => key.startsWith("target:"));
  const tabs = [...byId("tabs").querySelectorAll("button")];
  for (const button of tabs) button.onclick = () => store.update({ tab: button.value, pane: "lists" });
  store.watch(["tab"], ({ tab }) => {
    const chosen = tabs.find((button) => button.value === tab && !button.hidden) ?? tabs[0];
    for (const button of tabs) {
      byId(button.id.replace("-tab", "")).hidden = button !== chosen;
      button.ariaPressed = String(button === chosen);
    }
  });

  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("open-help").onclick = () => help.showModal();
  document.onkeydown = (event) => help.open || onKey(store, event);
}

/**
 * A small screen shows one panel, and one figure or none.
 * @param {Store} store
 */
function showSwitches(store) {
  const [panes, figures] = ["panes", "figures"].map((id) => [...byId(id).querySelectorAll("button")]);
  for (const button of panes) button.onclick = () => store.update({ pane: button.value });
  for (const button of figures)
    button.onclick = () => store.update({ view: button.ariaPressed === "true" ? "none" : button.value });
  store.watch(["view", "pane", "graph", "unit", "region", "find", "tab", "sheet"], (state) => {
    Object.assign(document.documentElement.dataset, { view: state.view, pane: paneOf(state) });
    for (const button of panes) button.ariaPressed = String(button.value === paneOf(state));
    for (const button of figures) button.ariaPressed = String(button.value === state.view.replace("map", ""));
  });
}

/**
 * @param {Store} store
 * @param {KeyboardEvent} event
 */
function onKey(store, event) {
  const field = /** @type {HTMLInputElement} */ (byId("find"));
  const { graph, unit, region, find, lasso, sheet } = store.state;
  if (event.key === "/" && event.target !== field) {
    field.focus();
    field.select();
  } else if (event.key !== "Escape") return;
  else if (graph >= 0 || sheet) closePanel(store, "graph");
  else if (find || lasso) store.update({ find: "", lasso: "", pane: "" });
  else if (unit >= 0 || region >= 0) closePanel(store, "unit");
  event.preventDefault();
}
