// A figure as a file. Its shapes carry their own colours as attributes, so it needs no style sheet.

/** @import { Legend } from "./legend.js" */
import { html, svg, themeColour } from "../base/dom.js";
import { widthOf } from "../base/text.js";
import { legendPicture } from "./legend.js";

const [PADDING, TITLE_HEIGHT] = [14, 34];
/** Of the title's font, against the one that `widthOf` measures. */
const TITLE_STRETCH = 1.35;
const PNG_SCALE = 3;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the ones that XML forbids
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]/gu;

/**
 * @param {string} title
 * @param {SVGElement} plot
 * @param {Point} size the plot's
 * @param {Legend} legend
 */
export function asSvg(title, plot, [plotWidth, plotHeight], legend) {
  const keys = legendPicture(legend, plotWidth);
  const width = Math.ceil(Math.max(plotWidth, TITLE_STRETCH * widthOf(title))) + 2 * PADDING;
  const height = TITLE_HEIGHT + plotHeight + PADDING + keys.height;
  const font = { "font-family": "system-ui, sans-serif", "font-size": 12 };
  const picture = svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font }, [
    svg("rect", { width, height, fill: themeColour("surface") }),
    svg("text", { x: PADDING, y: 22, "font-size": 14, "font-weight": 600, fill: themeColour("ink") }, [title]),
    svg("g", { transform: `translate(${PADDING} ${TITLE_HEIGHT})` }, [plot]),
    svg("g", { transform: `translate(${PADDING} ${TITLE_HEIGHT + plotHeight + PADDING})` }, keys.parts),
  ]);
  const text = new XMLSerializer().serializeToString(picture).replace(NOT_XML, "\ufffd");
  return new Blob([text], { type: "image/svg+xml" });
}

/**
 * @param {Blob} picture an SVG file
 * @returns {Promise<Blob>}
 */
export async function asPng(picture) {
  const image = html("img", { src: URL.createObjectURL(picture) });
  await image.decode();
  const canvas = html("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve, reject) => canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("no PNG")))));
}
