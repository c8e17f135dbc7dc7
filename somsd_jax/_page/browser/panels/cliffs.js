// Activity cliffs: molecules that are alike, and whose answers are not.

/** @import { Store } from "../data/store.js" */
/** @import { Sheet } from "./panel.js" */
import { html } from "../base/dom.js";
import { counted, dotted, formatted } from "../base/text.js";
import { differingAtoms } from "../chemistry/differences.js";
import { showGraph } from "../data/actions.js";
import { measured, predictionText } from "../data/predictions.js";
import { valuesOf } from "../data/variables.js";
import { drawThumbnail } from "../drawing/structure.js";
import { card, link, note, pagedList } from "./lists.js";

/** @param {Store} store */
export function cliffsLink(store) {
  const count = store.data.page.prediction?.cliffs.length;
  return count ? link(counted(count, "activity cliff"), () => showGraph(store, -1, { sheet: "cliffs" })) : null;
}

/**
 * @param {Store} store
 * @returns {Sheet}
 */
export function cliffsSheet(store) {
  const { data } = store;
  const order = measured(data)?.names ? "whose classes differ, the most alike first" : "whose targets differ most";
  const contents = [
    note(`Near neighbours ${order}. The atoms that differ are marked.`),
    cliffList(store, data.page.prediction?.cliffs ?? []),
  ];
  return {
    key: "cliffs",
    place: { graph: -1, vertex: -1, sheet: "cliffs" },
    title: "Activity cliffs",
    contents,
    canClose: true,
  };
}

/**
 * @param {Store} store
 * @param {Cliff[]} cliffs
 */
export function cliffList(store, cliffs) {
  const { data } = store;
  const truth = /** @type {Variable} */ (measured(data));

  /** @param {Cliff} cliff */
  function draw({ high, low, similarity }) {
    const [values, differing] = [valuesOf(data, truth), differingAtoms(data, high, low)];
    // Both lie like the one that is open, if either is.
    const model = store.state.graph === low ? low : high;
    const cards = [high, low].map((graph) => {
      const picture = drawThumbnail(data, graph, {
        differing: differing ?? undefined,
        like: graph === model ? undefined : model,
      });
      const remark = dotted(data.outcome(graph), predictionText(data, graph));
      return card([picture], data.graphName(graph), remark, () => showGraph(store, graph));
    });
    const facts = dotted(
      !truth.names && `${truth.title} differs by ${formatted(values[high] - values[low])}`,
      `the predictor's similarity is ${similarity.toFixed(2)}`,
      differing ? !differing.size && "no atom differs" : "too large to mark",
    );
    return html("div", { class: "cliff" }, note(facts), ...cards);
  }
  return pagedList(cliffs, draw, { first: 6, next: 12 });
}
