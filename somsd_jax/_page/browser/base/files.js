import { html } from "./dom.js";

/**
 * @param {string} name
 * @param {Blob} content
 */
export function download(name, content) {
  const href = URL.createObjectURL(content);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * As the commands write it. A spreadsheet would run text such as =1+1; an apostrophe before it keeps it text.
 * @param {string | number} cell
 */
function csvCell(cell) {
  if (typeof cell === "number") return Number.isNaN(cell) ? "" : String(cell);
  const isFormula = /^'*(\s*[=+\-@]|[\t\r])/.test(cell) && !/^-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?$/.test(cell);
  const text = isFormula ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {(string | number)[][]} rows */
export function asCsv(rows) {
  return new Blob([rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("")], { type: "text/csv" });
}
