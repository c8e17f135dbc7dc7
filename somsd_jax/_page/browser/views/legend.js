// A figure's legend, on the page and in a saved picture.

import { clamp, range } from "../base/arrays.js";
import { html, svg, themeColour } from "../base/dom.js";
import { shortened, widthOf } from "../base/text.js";

/** @typedef {{scale: Scale, note?: string, marks: Key[], opacity: number}} Legend */

const RAMP_WIDTH = 130;
const LINE_HEIGHT = 20;

/** @param {Key} key */
function swatch({ colour, shape }, opacity = 1) {
  const halo = { stroke: themeColour("surface"), "stroke-width": 1.5 };
  if (shape === "dot") return svg("circle", { cx: 6, cy: 6, r: 5, fill: colour, ...halo });
  if (shape === "ring")
    return svg("circle", { cx: 6, cy: 6, r: 4.5, fill: "none", stroke: colour, "stroke-width": 1.5 });
  if (shape === "line") return svg("path", { d: "M0 6H12", stroke: colour, "stroke-width": 1.5 });
  return svg("rect", { width: 12, height: 12, rx: 3, fill: colour, opacity });
}

/**
 * @param {NonNullable<Scale["ramp"]>} ramp
 * @param {number} opacity
 */
function rampBar({ colours, ticks }, opacity) {
  const step = RAMP_WIDTH / colours.length;
  const bands = colours.map((fill, i) => svg("rect", { x: i * step, width: step + 0.5, height: 9, fill }));
  const ink = themeColour("ink");
  const labels = ticks.map(([share, text]) => {
    const half = 0.46 * widthOf(text);
    return { text, half, x: clamp(share * RAMP_WIDTH, half, RAMP_WIDTH - half) };
  });
  // Every tick has a line, and every second or third its number if there is no room for all.
  const spaced = range(ticks.length, 1)
    .map((stride) => labels.filter((_, i) => i % stride === 0))
    .find((some) => some.every(({ x, half }, i) => !i || x - half > some[i - 1].x + some[i - 1].half + 4));
  const texts = (spaced ?? []).map(({ x, text }) =>
    svg("text", { x, y: 23, "font-size": 11, "text-anchor": "middle", fill: ink }, [text]),
  );
  const lines = ticks.map(([share]) => `M${0.5 + share * (RAMP_WIDTH - 1)} 9v4`).join("");
  return [svg("g", { opacity }, bands), svg("path", { d: lines, stroke: ink }), ...texts];
}

/**
 * @param {Legend} legend
 * @param {number} picked
 * @param {(value: number) => void} onPick
 */
export function legendElements({ scale, note, marks, opacity }, picked, onPick) {
  /** @type {(key: Key, opacity?: number) => Child[]} */
  const parts = (key, opacity) => [
    svg("svg", { width: 12, height: 12, "aria-hidden": true }, [swatch(key, opacity)]),
    html("span", {}, shortened(key.text, 48)),
  ];
  const keys = scale.keys.map((key) => {
    const { value } = key;
    if (value === undefined) return html("span", {}, ...parts(key, opacity));
    const onclick = () => onPick(value === picked ? -1 : value);
    return html(
      "button",
      { "aria-pressed": value === picked, "data-key": value, title: key.text, onclick },
      ...parts(key, opacity),
    );
  });
  return [
    ...marks.map((key) => html("span", { class: "mark" }, ...parts(key))),
    scale.ramp && svg("svg", { class: "ramp", width: RAMP_WIDTH, height: 26 }, rampBar(scale.ramp, opacity)),
    note && html("span", { class: "note" }, note),
    ...keys,
  ];
}

/**
 * The legend in lines of this width.
 * @param {Legend} legend
 * @param {number} width
 */
export function legendPicture({ scale, note, marks, opacity }, width) {
  const parts = scale.ramp ? rampBar(scale.ramp, opacity) : [];
  let [x, y] = [scale.ramp ? RAMP_WIDTH + 20 : 0, 0];
  for (const key of [...scale.keys, ...marks]) {
    const text = shortened(key.text, 48);
    const own = widthOf(text) + 32;
    if (x && x + own > width) [x, y] = [0, y + LINE_HEIGHT + (scale.ramp && !y ? 12 : 0)];
    const label = svg("text", { x: 17, y: 10, fill: themeColour("ink") }, [text]);
    parts.push(svg("g", { transform: `translate(${x} ${y})` }, [swatch(key, opacity), label]));
    x += own;
  }
  const below = y + LINE_HEIGHT + 20;
  if (note) parts.push(svg("text", { y: below, fill: themeColour("faint") }, [note]));
  return { parts, height: below + (note ? 12 : -4) };
}
