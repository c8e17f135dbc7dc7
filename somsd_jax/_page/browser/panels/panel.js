// The frame of the unit's panel and the graph's: a heading with the way back, and what scrolls under it.

/** @import { Store } from "../data/store.js" */
import { byId, html, replace } from "../base/dom.js";
import { closePanel } from "../data/actions.js";
import { savePicture } from "../views/saving.js";

/**
 * @typedef {object} Sheet what a panel shows
 * @property {string} key it is another sheet if this differs
 * @property {Partial<State>} place the change that would show it again
 * @property {string} title
 * @property {Child[]} contents
 * @property {boolean} [canClose]
 * @property {() => Blob} [picture] an SVG file of it
 */

/** @typedef {Pick<Sheet, "key" | "place" | "title"> & {top: number, lengths: number[]}} Visit */

export class Panel {
  /** @type {Visit[]} It is the panel's own, as a notebook's frame has no history. */
  #trail = [];
  /** @type {Sheet | undefined} */
  #shown;
  #isGoingBack = false;

  /**
   * @param {Store} store
   * @param {"unit" | "graph"} name
   */
  constructor(store, name) {
    this.store = store;
    this.name = name;
    this.element = byId(name);
  }

  /**
   * From its top, or on the way back as it was left. If the focus was in the panel, it goes to the heading.
   * @param {Sheet} sheet
   */
  show(sheet) {
    const isBack = (this.#isGoingBack || this.store.isFromHistory) && this.#trail.at(-1)?.key === sheet.key;
    const earlier = isBack ? this.#trail.pop() : undefined;
    if (!isBack && this.#shown && this.#shown.key !== sheet.key) this.#trail.push(this.#visit(this.#shown));
    this.#shown = sheet;

    const hadFocus = this.element.contains(document.activeElement);
    const [heading, back] = [html("h2", { tabindex: -1, title: sheet.title }, sheet.title), this.#backButton()];
    const body = html("div", { class: "scrolls" }, ...sheet.contents);
    if (!body.querySelector("button")) body.tabIndex = 0;
    replace(this.element, [html("div", { class: "bar" }, back, heading, this.#tools(sheet)), body]);
    if (earlier) this.#restore(earlier, body);
    if (hadFocus) ((this.#isGoingBack && back) || heading).focus({ preventScroll: true });
  }

  get #lists() {
    return [...this.element.querySelectorAll(".rows, .gallery")];
  }

  /**
   * @param {Sheet} sheet
   * @returns {Visit}
   */
  #visit({ key, place, title }) {
    const top = this.element.querySelector(".scrolls")?.scrollTop ?? 0;
    return { key, place, title, top, lengths: this.#lists.map((list) => list.children.length) };
  }

  /**
   * @param {Visit} visit
   * @param {HTMLElement} body
   */
  #restore({ top, lengths }, body) {
    this.#lists.forEach((list, i) => {
      const more = /** @type {HTMLElement | null} */ (list.querySelector(".more"));
      while (more?.isConnected && list.children.length < lengths[i]) more.click();
    });
    // A drawing may still be to come, in this same change.
    queueMicrotask(() => body.scrollTo(0, top));
  }

  #backButton() {
    const earlier = this.#trail.at(-1);
    if (!earlier) return null;
    const onclick = () => {
      this.#isGoingBack = true;
      this.store.update({ ...earlier.place, pane: this.name });
      this.#isGoingBack = false;
    };
    const title = `Back to ${earlier.title}`;
    return html("button", { class: "tool back", title, "aria-label": title, onclick }, "←");
  }

  /** @param {Sheet} sheet */
  #tools({ title, canClose, picture }) {
    /** @type {(text: string, name: string, onclick: () => unknown) => Child} */
    const tool = (text, name, onclick) =>
      html(
        "button",
        { class: "tool", "data-tool": text.toLowerCase(), title: name, "aria-label": name, onclick },
        text,
      );
    /** @type {(format: "svg" | "png") => Child} */
    const save = (format) =>
      picture &&
      tool(format.toUpperCase(), `Save as ${format.toUpperCase()}`, () => savePicture(title, format, picture()));
    const close = canClose && tool("✕", `Close ${title}`, () => closePanel(this.store, this.name));
    return html("div", { class: "tools" }, save("svg"), save("png"), close);
  }
}
