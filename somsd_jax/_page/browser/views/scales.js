// From a colouring's values to colours, and to what its legend says.

import { clamp, commonest, extent, range, usualSize } from "../base/arrays.js";
import { themeColour } from "../base/dom.js";
import { formatted, percent } from "../base/text.js";
import { nameColour, RAMPS, rampColour } from "../drawing/colours.js";
import { roundStep } from "./viewport.js";

const MOST_COLOURED = 30;
const RAMP_STEPS = 100;
const MOST_DIGITS = 6;
const MOST_TICKS = 6;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {Colouring} colouring
 * @returns {Scale}
 */
export function scaleOf(colouring) {
  const scale = colouring.names ? nameScale(colouring, colouring.names) : numberScale(colouring);
  const idle = themeColour("idle");
  const hasGaps = Array.from(colouring.values).some(Number.isNaN);
  return {
    ramp: scale.ramp,
    keys: hasGaps ? [...scale.keys, { text: "none", colour: idle }] : scale.keys,
    colour: (value) => (Number.isNaN(value) ? idle : scale.colour(value)),
    text: (value) => (Number.isNaN(value) ? "none" : scale.text(value)),
  };
}

/**
 * @param {Colouring} colouring
 * @param {string[]} names
 * @returns {Scale}
 */
function nameScale({ values, isRegions }, names) {
  const present = commonest(Array.from(values).filter((value) => value >= 0)).map(([value]) => value);
  // While there are colours enough, a name keeps its own on every level, and in the map and the atlas alike.
  const isFew = isRegions || names.length <= MOST_COLOURED;
  const listed = isFew ? present : present.slice(0, MOST_COLOURED);
  const colours = new Map(listed.map((value, rank) => [value, nameColour(isFew ? value : rank)]));
  const [rarer, grey] = [present.length - listed.length, themeColour("rare")];
  const colour = (/** @type {number} */ value) => colours.get(value) ?? grey;
  /** @type {Key[]} */
  const keys = listed
    .toSorted((a, b) => collator.compare(names[a], names[b]))
    .map((value) => ({ text: names[value], colour: colour(value), value }));
  if (rarer) keys.push({ text: `${formatted(rarer)} rarer`, colour: grey });
  return { colour, keys, text: (value) => names[value] };
}

/**
 * @param {Colouring} colouring
 * @returns {Scale}
 */
function numberScale({ values, isLogarithmic, isSigned, base }) {
  const stops = base === undefined && !isSigned ? RAMPS.rising : RAMPS.diverging;
  const colours = range(RAMP_STEPS + 1).map((step) => rampColour(stops, step / RAMP_STEPS));
  const at = (/** @type {number} */ share) => colours[Math.round(share * RAMP_STEPS)];
  if (base !== undefined) {
    // The base rate is the middle, however near to an end it lies.
    const side = (/** @type {number} */ share) => (share - base) / ((share < base ? base : 1 - base) || 1);
    /** @type {[number, string][]} */
    const ticks = [
      [0, "0%"],
      [0.5, percent(base)],
      [1, "100%"],
    ];
    return { colour: (share) => at(0.5 + side(share) / 2), text: percent, keys: [], ramp: { colours, ticks } };
  }

  const [low, high] = isSigned ? [-usualSize(values), usualSize(values)] : extent(values);
  const digits = range(MOST_DIGITS - 2, 3).find((count) => formatted(low, count) !== formatted(high, count));
  const text = (/** @type {number} */ value) => formatted(Math.abs(value) < 1e-9 * (high - low) ? 0 : value, digits);
  if (low > high) return { colour: at, text, keys: [] };
  // Values that differ by rounding alone are one value.
  if (!digits) return { colour: () => at(0.5), text, keys: [{ text: text(low), colour: at(0.5) }] };
  const stretch = isLogarithmic ? Math.log : Number;
  const share = (/** @type {number} */ value) => (stretch(value) - stretch(low)) / (stretch(high) - stretch(low));
  const round = isLogarithmic ? powersWithin(low, high) : roundWithin(low, high);
  /** @type {[number, string][]} */
  const ticks = (round.length > 1 ? round : [low, high]).map((value) => [share(value), text(value)]);
  return { colour: (value) => at(clamp(share(value), 0, 1)), text, keys: [], ramp: { colours, ticks } };
}

/** @type {(low: number, high: number) => number[]} */
function roundWithin(low, high) {
  const step = roundStep((high - low) / MOST_TICKS);
  return range(Math.floor(high / step) - Math.ceil(low / step) + 1, Math.ceil(low / step)).map((n) => n * step);
}

/** @type {(low: number, high: number) => number[]} */
function powersWithin(low, high) {
  const powers = range(10).flatMap((n) => (high > 100 * low ? [1] : [1, 3]).map((times) => times * 10 ** n));
  return powers.filter((power) => low <= power && power <= high);
}
