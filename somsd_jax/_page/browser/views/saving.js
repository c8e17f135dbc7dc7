// A figure or a drawing as a file. Its shapes carry their own colours as attributes, so it needs no style sheet.

/** @import { Legend } from "./legend.js" */
import { html, svg, themeColour } from "../base/dom.js";
import { download } from "../base/files.js";
import { shortened, widthOf } from "../base/text.js";
import { legendPicture } from "./legend.js";

const [PADDING, TITLE_HEIGHT, CAPTION_HEIGHT] = [14, 34, 17];
/** Of the title's font, against the one that `widthOf` measures. */
const TITLE_STRETCH = 1.35;
const LONGEST_CAPTION = 160;
const STYLED = "fill stroke stroke-width stroke-dasharray stroke-linecap stroke-linejoin opacity paint-order".split(
  " ",
);
const STYLED_TEXT = "font-family font-size font-style font-weight text-anchor dominant-baseline".split(" ");
/** @type {Point} For a drawing. */
export const FILE_ROOM = [900, 600];
const PNG_SCALE = 3;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the ones that XML forbids
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]/gu;

/**
 * @param {string} name
 * @param {"svg" | "png"} format
 * @param {Blob} picture an SVG file
 */
export async function savePicture(name, format, picture) {
  download(`${name}.${format}`, format === "svg" ? picture : await asPng(picture));
}

/**
 * A drawing of drawing/structure.js, which has its looks from the style sheet.
 * @param {Child[]} captions
 * @param {SVGSVGElement} drawing
 * @param {Legend} [legend]
 */
export function drawingAsSvg(captions, drawing, legend) {
  const { width, height } = drawing.viewBox.baseVal;
  document.body.append(drawing);
  for (const shape of drawing.querySelectorAll("path, rect, circle, text")) {
    const style = getComputedStyle(shape);
    for (const name of shape.tagName === "text" ? [...STYLED, ...STYLED_TEXT] : STYLED)
      shape.setAttribute(name, plainStyle(style.getPropertyValue(name)));
  }
  drawing.remove();
  drawing.setAttribute("width", String(width));
  drawing.setAttribute("height", String(height));
  return asSvg(captions, drawing, [width, height], legend);
}

/**
 * Drawing programs know neither mixed colours nor clear ones.
 * @param {string} value
 */
function plainStyle(value) {
  const channels = /^color\(srgb (\S+) (\S+) ([^ )]+)/.exec(value)?.slice(1);
  if (channels) return `rgb(${channels.map((share) => Math.round(255 * Number(share)))})`;
  return value === "rgba(0, 0, 0, 0)" ? "none" : value;
}

/**
 * @param {Child[]} captions the title, and lines to stand under it
 * @param {SVGElement} plot
 * @param {Point} size the plot's
 * @param {Legend} [legend]
 */
export function asSvg(captions, plot, [plotWidth, plotHeight], legend) {
  const [title, ...lines] = captions.filter(Boolean).map((text) => shortened(String(text), LONGEST_CAPTION));
  const room = Math.ceil(Math.max(plotWidth, TITLE_STRETCH * widthOf(title), ...lines.map(widthOf)));
  const keys = legend ? legendPicture(legend, room) : { parts: [], height: 0 };
  const top = TITLE_HEIGHT + CAPTION_HEIGHT * lines.length;
  const [width, height] = [room + 2 * PADDING, Math.ceil(top + plotHeight + PADDING + keys.height)];
  const font = { "font-family": "system-ui, sans-serif", "font-size": 12 };
  const picture = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font }, [
    svg("rect", { width, height, fill: themeColour("surface") }),
    svg("text", { x: PADDING, y: 22, "font-size": 14, "font-weight": 600, fill: themeColour("ink") }, [title]),
    ...lines.map((line, i) =>
      svg("text", { x: PADDING, y: 40 + CAPTION_HEIGHT * i, fill: themeColour("ink") }, [line]),
    ),
    svg("g", { transform: `translate(${(width - plotWidth) / 2} ${top})` }, [plot]),
    svg("g", { transform: `translate(${PADDING} ${top + plotHeight + PADDING})` }, keys.parts),
  ]);
  const text = new XMLSerializer().serializeToString(picture).replace(NOT_XML, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

/**
 * @param {Blob} picture an SVG file
 * @returns {Promise<Blob>}
 */
async function asPng(picture) {
  const image = html("img", { src: URL.createObjectURL(picture) });
  await image.decode();
  const canvas = html("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve, reject) => canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("no PNG")))));
}
