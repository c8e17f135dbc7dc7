// The colour of each vertex's share in its graph's prediction.

/** @import { Dataset } from "../data/dataset.js" */
import { usualSize } from "../base/arrays.js";
import { predicted } from "../data/predictions.js";
import { valuesOf } from "../data/variables.js";
import { RAMPS } from "./colours.js";

/** Text must stay readable on it. */
const MOST_OPACITY = 0.6;
/** @type {number | undefined} One for the whole page, so that drawings can be compared. */
let fullShare;

/**
 * Undefined without a predictor.
 * @param {Dataset} data
 * @returns {((row: number) => {colour: string, opacity: number}) | undefined}
 */
export function sharePaint(data) {
  const variable = predicted(data, "share");
  if (!variable) return undefined;
  const shares = valuesOf(data, variable);
  fullShare ??= usualSize(shares);
  const full = fullShare;
  return (row) => ({
    colour: RAMPS.diverging[shares[row] < 0 ? 0 : RAMPS.diverging.length - 1],
    opacity: MOST_OPACITY * Math.min(Math.abs(shares[row]) / full || 0, 1),
  });
}
