// _page/document.py joins the modules into one script, so their top-level names must differ and imports cannot rename.

import { byId } from "./base/dom.js";
import { Dataset } from "./data/dataset.js";
import { Store } from "./data/store.js";
import { unpack } from "./data/unpack.js";
import { showGraphPanel } from "./panels/graph.js";
import { showMarkers } from "./panels/markers.js";
import { showPredictor } from "./panels/predictor.js";
import { showSelection } from "./panels/selection.js";
import { showShell } from "./panels/shell.js";
import { showUnitPanel } from "./panels/unit.js";
import { showAtlas } from "./views/atlas.js";
import { showMap } from "./views/map.js";

try {
  const store = new Store(new Dataset(await unpack(byId("data").textContent)));
  // The shell needs to know the tabs, and the figures read their colours from the theme that the shell sets.
  for (const show of [
    showPredictor,
    showShell,
    showMap,
    showAtlas,
    showUnitPanel,
    showGraphPanel,
    showSelection,
    showMarkers,
  ])
    show(store);
  byId("main").ariaBusy = "false";
} catch (error) {
  byId("summary").textContent = `This browser cannot show the page: ${error}`;
  throw error;
}
