// The pieces that the panels are made of.

import { html } from "../base/dom.js";
import { formatted } from "../base/text.js";

const PAGE_SIZE = 50;
/** @type {Record<string, number>} */
const LIST_STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/**
 * A name, a remark and a value on one line; a button if it has an `onclick`.
 * @param {Child} name
 * @param {Child} remark
 * @param {Child} value
 * @param {Parameters<typeof html>[1]} attributes
 */
export function listRow(name, remark, value, attributes = {}) {
  const cells = [
    html("span", {}, html("bdi", {}, name), remark && " ", remark && html("small", {}, remark)),
    html("span", {}, value),
  ];
  return html(
    attributes.onclick ? "button" : "div",
    { ...attributes, class: `row ${attributes.class ?? ""}` },
    ...cells,
  );
}

/**
 * @param {Child[]} preview
 * @param {string} name
 * @param {Child} remark
 * @param {() => void} onclick
 */
export function card(preview, name, remark, onclick) {
  return html("button", { class: "card", onclick }, ...preview, html("b", {}, name), html("small", {}, remark));
}

/**
 * A list that draws its first items, says how many are left, and draws more when asked.
 * It is one stop of the Tab key, which returns to where the focus was; the arrow keys move within it.
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => HTMLElement} draw
 */
export function pagedList(items, draw, { first = PAGE_SIZE, next = PAGE_SIZE, kind = "rows" } = {}) {
  const list = html("div", { class: kind });
  const more = html("button", { class: "link more", tabindex: -1 });
  const buttons = () => [...list.querySelectorAll("button")];

  /** @param {number} count */
  function add(count) {
    more.remove();
    const start = list.children.length;
    const page = Array.from({ length: Math.min(count, items.length - start) }, (_, i) => draw(items[start + i]));
    list.append(...page);
    more.textContent = `${formatted(items.length - list.children.length)} more…`;
    if (list.children.length < items.length) list.append(more);
    return page[0]?.querySelector("button") ?? page[0];
  }

  /** @param {EventTarget | null | undefined} stop */
  function moveStop(stop) {
    const all = buttons();
    const own = all.find((button) => button === stop) ?? all[0];
    for (const button of all) button.tabIndex = button === own ? 0 : -1;
  }

  more.onclick = () => {
    const added = add(next);
    added.tabIndex = -1;
    added.focus();
  };
  list.addEventListener("focusin", ({ target }) => moveStop(target));
  list.onkeydown = (event) => {
    if (!(event.key in LIST_STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const all = buttons();
    all[all.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + LIST_STEPS[event.key]]?.focus();
  };
  add(first);
  moveStop(null);
  return list;
}

/**
 * @template T
 * @param {ArrayLike<T>} items
 * @param {(item: T) => HTMLElement} draw
 */
export function gallery(items, draw, first = 6) {
  return pagedList(items, draw, { first, next: 12, kind: "gallery" });
}

/**
 * A titled part of a panel.
 * @param {string} title
 * @param {Child[]} children
 */
export function part(title, ...children) {
  return html("div", { class: "part", role: "group", "aria-label": title }, html("h3", {}, title), ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function link(text, onclick) {
  return html("button", { class: "link", onclick }, text);
}

/**
 * Text that one click selects, to be copied.
 * @param {string} text
 */
export function copyable(text) {
  return html("code", { class: "copyable" }, text);
}
