// Numbers and names, for a reader.

const wholeFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} number */
export function formatted(number, digits = 3) {
  const size = Math.abs(number);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return number.toExponential(digits - 1).replace(/\.?0+e/, "e");
  if (Number.isInteger(number) || size >= 10 ** digits) return wholeFormat.format(number || 0);
  return String(Number(number.toPrecision(digits)));
}

/**
 * @param {number} count
 * @param {string} one
 */
export function counted(count, one, many = one === "vertex" ? "vertices" : `${one}s`) {
  return `${formatted(count)} ${count === 1 ? one : many}`;
}

/**
 * Only all is 100%, and only none is 0%.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

/**
 * @param {string} text
 * @param {number} most
 */
export function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

/**
 * Long ids, such as paths and a treebank's, tend to differ at their ends, so the middle goes.
 * @param {string} id
 */
export function shortId(id, most = 21) {
  const letters = [...id];
  const kept = Math.floor((most - 1) / 2);
  return letters.length > most ? `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}` : id;
}

/** @param {Child[]} facts */
export function dotted(...facts) {
  return facts.filter(Boolean).join(" · ");
}

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = "12px system-ui, sans-serif";

/**
 * In pixels, in the font of the drawings.
 * @param {string} text
 */
export function widthOf(text) {
  return ruler.measureText(text).width;
}
