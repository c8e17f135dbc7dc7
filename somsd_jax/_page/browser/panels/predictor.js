// How good the predictor is, and the ways to its mistakes.

/** @import { Store } from "../data/store.js" */
import { commonest, range } from "../base/arrays.js";
import { byId, html, replace } from "../base/dom.js";
import { counted, formatted, percent } from "../base/text.js";
import { select } from "../data/actions.js";
import { measured, predicted } from "../data/predictions.js";
import { valuesOf } from "../data/variables.js";
import { cliffsLink } from "./cliffs.js";
import { link, listRow, note, pagedList, part } from "./lists.js";

/** @type {Record<string, string>} */
const SCORE_NAMES = { rmse: "RMSE", mae: "MAE", auc: "AUC", brier: "Brier score" };

/** @param {Store} store */
export function showPredictor(store) {
  const { data } = store;
  const { prediction } = data.page;
  byId("predictor-tab").hidden = !prediction;
  if (!prediction) return;
  const { answer, per, learned, heldOutBy, speaksFor, heldOutScores, newScores } = prediction;

  /** @type {(text: string, name: "error" | "familiarity", order: string) => Child} */
  const listed = (text, name, order) => {
    const key = predicted(data, name)?.key;
    return (
      key &&
      per === "graph" &&
      link(text, () => store.update({ tab: "", pane: "lists", sort: key, order, atlasColour: key }))
    );
  };
  const kinds = [
    learned > 0 &&
      `${counted(learned, per)} that it learned from, or copies of such, ${learned > 1 ? "are" : "is"} predicted while held out.`,
    prediction.new > 0 && `${counted(prediction.new, per)} ${prediction.new > 1 ? "are" : "is"} new to it.`,
  ];
  replace(byId("predictor-facts"), [
    note(
      `It predicts ${answer === "class" || answer === "target" ? "the " : ""}${answer}. `,
      kinds.filter(Boolean).join(" "),
    ),
    html(
      "p",
      { class: "ways" },
      listed("The largest errors", "error", ""),
      listed("The least familiar", "familiarity", "rising"),
      cliffsLink(store),
    ),
    scoresPart("Scores on the new ones", newScores),
    scoresPart("Held-out scores", heldOutScores, note(`With ${heldOutBy}. They speak for ${speaksFor}.`)),
    confusions(store),
  ]);
}

/**
 * @param {string} title
 * @param {Record<string, number>} scores
 * @param {Child} [remark]
 */
function scoresPart(title, scores, remark) {
  const rows = Object.keys(scores)
    .filter((name) => !name.startsWith("trivial_"))
    .map((name) => {
      const guess = scores[`trivial_${name}`];
      const value = html(
        "span",
        {},
        html("b", {}, formatted(scores[name])),
        guess !== undefined && ` (${formatted(guess)})`,
      );
      return listRow(SCORE_NAMES[name] ?? name.replaceAll("_", " "), "", value);
    });
  return rows.length > 0 && part(title, ...rows, note("In brackets: always guessing the same."), remark);
}

/**
 * Each pair of a measured and a predicted class, the commonest first.
 * @param {Store} store
 */
function confusions(store) {
  const { data } = store;
  const [truth, guess] = [measured(data), predicted(data, "value")];
  if (!truth?.names || !guess?.names) return null;
  const [truths, guesses, names, guessed] = [valuesOf(data, truth), valuesOf(data, guess), truth.names, guess.names];
  const items = range(truths.length).filter((item) => !Number.isNaN(truths[item] + guesses[item]));
  const totals = new Map(commonest(items.map((item) => truths[item])));
  const pairs = commonest(items.map((item) => truths[item] * guessed.length + guesses[item]));

  /** @param {[number, number]} entry */
  const draw = ([pair, count]) => {
    const own = Math.floor(pair / guessed.length);
    const [was, said, share] = [names[own], guessed[pair % guessed.length], count / (totals.get(own) ?? count)];
    const choose = () => select(store, { find: `class: ${was} and predicted: ${said}`, lasso: "" });
    return listRow(was === said ? `${was}, right` : `${was}, taken for ${said}`, percent(share), formatted(count), {
      class: "bar-row",
      style: `--share: ${100 * share}%`,
      onclick: truth.per === "graph" ? choose : undefined,
    });
  };
  return part(`Measured and predicted${data.isSample ? ", in the sample" : ""}`, pagedList(pairs, draw, { first: 24 }));
}
