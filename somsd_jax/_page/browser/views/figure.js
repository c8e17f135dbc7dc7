// What the map and the atlas share: the choice of colours, zoom, a legend, a tip, and saving.

/** @import { Store } from "../data/store.js" */
/** @import { Legend } from "./legend.js" */
import { clamp } from "../base/arrays.js";
import { byId, html, replace, svg } from "../base/dom.js";
import { counted, dotted } from "../base/text.js";
import { openIn } from "../data/actions.js";
import { listenForGestures } from "./gestures.js";
import { legendElements } from "./legend.js";
import { asSvg, savePicture } from "./saving.js";
import { scaleOf } from "./scales.js";
import { Viewport } from "./viewport.js";

/** @type {Record<string, Point>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
/** @type {Record<string, number>} */
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 };

/**
 * What a figure shows. Its items are units or graphs, and -1 is none.
 * @typedef {object} Content
 * @property {Box} box
 * @property {(level: number) => ColouringChoice[]} choices
 * @property {() => string[]} [usual] the keys of the choices to try as the default, before the first
 * @property {() => string} [title] of what it shows, for a file
 * @property {SVGElement} [backdrop] in the plane's coordinates; it is moved, and not drawn again
 * @property {(view: Viewport, isForFile: boolean) => Child[]} draw
 * @property {(view: Viewport, pixel: Point, isTouch: boolean) => number} itemAt
 * @property {(item: number) => Child[]} tip
 * @property {(item: number) => void} choose
 * @property {(direction: Point, isFar: boolean) => void} step chooses the next item
 * @property {(next: State, before: State) => Point[]} chosen the places of what a change has chosen
 * @property {(corners: Point[], isDone: boolean) => void} [lasso]
 */

export class Figure {
  #frame = 0;
  #tipped = -1;
  /** @type {Legend | undefined} */
  #legend;

  /**
   * @param {Store} store
   * @param {"map" | "atlas"} name
   * @param {Content} content
   */
  constructor(store, name, content) {
    this.store = store;
    this.name = name;
    this.content = content;
    this.colourKey = /** @type {"colour" | "atlasColour"} */ (name === "map" ? "colour" : "atlasColour");
    this.zoomKey = /** @type {const} */ (`${name}Zoom`);
    this.plot = byId(`${name}-plot`);
    this.ground = svg("svg", {}, [content.backdrop]);
    this.picture = svg("svg", { "aria-hidden": true });
    this.tip = html("div", { class: "tip", hidden: true });
    this.plot.append(svg("svg", { class: "ground", "aria-hidden": true }, [this.ground]), this.picture, this.tip);
    this.isLassoOn = false;
    /** @type {Colouring} */
    this.colouring = { title: "", values: [] };
    this.scale = scaleOf(this.colouring);

    store.watch([this.colourKey, "level", "theme", "plane"], (state) => this.#recolour(state));
    store.watch([this.zoomKey], () => this.redraw());
    store.addFollower((next, before) => this.#follow(content.chosen(next, before)));
    new ResizeObserver(() => this.redraw()).observe(this.plot);
    this.#listenToPlot();
    this.#listenToTools();
  }

  get view() {
    return new Viewport(
      this.content.box,
      [this.plot.clientWidth, this.plot.clientHeight],
      this.store.state[this.zoomKey],
    );
  }

  /** Once for each frame of the screen, however often it is asked. */
  redraw() {
    this.plot.ariaBusy = "true";
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { view } = this;
      this.plot.classList.toggle("holds-touch", view.factor > 1 || this.isLassoOn);
      for (const [name, value] of Object.entries(view.window)) this.ground.setAttribute(name, String(value));
      this.content.backdrop?.setAttribute("transform", view.transform);
      if (view.size[0]) replace(this.picture, this.content.draw(view, false));
      this.plot.ariaBusy = "false";
    });
  }

  /**
   * @param {Key[]} marks the keys of what is drawn over the colours
   * @param {number} opacity of the colours
   * @param {number} picked
   * @param {(value: number) => void} onPick
   */
  showLegend(marks, opacity, picked, onPick) {
    const legend = byId(`${this.name}-legend`);
    const focused = legend.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
    this.#legend = { scale: this.scale, note: this.colouring.note, marks, opacity };
    replace(legend, legendElements(this.#legend, picked, onPick));
    if (focused) legend.querySelector(/** @type {"button"} */ (`[data-key="${focused}"]`))?.focus();
    this.#tipped = -1;
  }

  /** @param {number} item */
  valueText(item) {
    return `${this.colouring.title}: ${this.scale.text(this.colouring.values[item])}`;
  }

  /** @param {State} state */
  #recolour(state) {
    const choices = this.content.choices(state.level);
    const wanted = [state[this.colourKey], ...(this.content.usual?.() ?? [])];
    const [chosen = choices[0]] = wanted.flatMap((own) => choices.filter(({ key }) => key === own));
    const menu = /** @type {HTMLSelectElement} */ (byId(`${this.name}-colour`));
    if (!menu.length) {
      for (const [label, own] of Map.groupBy(choices, ({ group }) => group)) {
        menu.append(html("optgroup", { label }, ...own.map(({ key, title }) => new Option(title, key))));
      }
      menu.onchange = () =>
        this.store.update({ [this.colourKey]: menu.value, ...(this.name === "map" && { only: -1 }) });
    }
    menu.value = chosen.key;
    this.colouring = chosen.make();
    this.scale = scaleOf(this.colouring);
  }

  /**
   * A zoomed figure moves to what was chosen, unless some of that shows.
   * @param {Point[]} points
   */
  #follow(points) {
    const { view } = this;
    const isLost = view.factor > 1 && points.length > 0 && !points.some((point) => view.shows(view.toPixel(point)));
    return isLost ? { [this.zoomKey]: view.around(points) } : {};
  }

  /** @param {string} zoom */
  #zoomTo(zoom) {
    this.store.update({ [this.zoomKey]: zoom }, this.zoomKey);
  }

  #listenToPlot() {
    const { content, plot } = this;
    /** @type {(pixel: Point, isTouch?: boolean) => number} */
    const itemAt = (pixel, isTouch = false) =>
      this.view.shows(pixel) ? content.itemAt(this.view, pixel, isTouch) : -1;
    listenForGestures(plot, {
      tap: (pixel, isTouch) => content.choose(itemAt(pixel, isTouch)),
      hover: (pixel) => this.#showTip(pixel ? itemAt(pixel) : -1, pixel ?? [0, 0]),
      move: (times, from, to) => this.#zoomTo(this.view.zoomed(times, from, to)),
      isLasso: (event) => Boolean(content.lasso) && (this.isLassoOn || event.shiftKey),
      lasso: (pixels, isDone) => content.lasso?.(pixels.map(this.view.toPlane), isDone),
    });
    plot.onkeydown = (event) => {
      if (event.altKey || event.metaKey || event.ctrlKey) return;
      if (event.key in ZOOM_KEYS) this.#zoomTo(this.view.zoomed(ZOOM_KEYS[event.key]));
      if (event.key === "Enter") openIn(this.store, this.name === "map" ? "unit" : "graph", {});
      if (!(event.key in DIRECTIONS)) return;
      event.preventDefault();
      content.step(DIRECTIONS[event.key], event.shiftKey);
    };
  }

  #listenToTools() {
    /** @type {Record<string, (button: HTMLElement) => unknown>} */
    const tools = {
      in: () => this.#zoomTo(this.view.zoomed(ZOOM_KEYS["+"])),
      out: () => this.#zoomTo(this.view.zoomed(ZOOM_KEYS["-"])),
      fit: () => this.#zoomTo(""),
      svg: () => savePicture(this.name, "svg", this.#asFile()),
      png: () => savePicture(this.name, "png", this.#asFile()),
      alone: () => this.store.update({ view: this.store.state.view === this.name ? "" : this.name }),
      lasso: (button) => {
        this.isLassoOn = !this.isLassoOn;
        button.ariaPressed = String(this.isLassoOn);
        this.plot.classList.toggle("lassoing", this.isLassoOn);
        this.redraw();
      },
    };
    for (const button of byId(this.name).querySelectorAll("button")) {
      const { tool = "" } = button.dataset;
      button.onclick = () => tools[tool](button);
      if (tool === "alone")
        this.store.watch(["view"], ({ view }) => button.setAttribute("aria-pressed", `${view === this.name}`));
    }
  }

  #asFile() {
    const { data, state, selection, hasSelection } = this.store;
    const { view } = this;
    const level = data.levels.length > 1 && this.name === "map" && `level ${state.level}`;
    const title = dotted(data.page.title, level, this.content.title?.(), this.colouring.title);
    const chosen = dotted(
      state.unit >= 0 && `unit ${data.lattice.name(state.unit)}`,
      state.region >= 0 && `region ${state.region}`,
      state.graph >= 0 && `graph ${data.graphs.ids[state.graph]}`,
    );
    const selected = `Selected: ${counted(selection.graphs.length, "graph")}, ${selection.meaning}`;
    return asSvg(
      [title, hasSelection && selected, chosen && `Marked: ${chosen}`],
      svg("g", {}, [this.ground.cloneNode(true), ...this.content.draw(view, true)]),
      view.size,
      this.#legend,
    );
  }

  /**
   * @param {number} item
   * @param {Point} pixel
   */
  #showTip(item, [x, y]) {
    const { tip, plot } = this;
    tip.hidden = item < 0;
    plot.classList.toggle("pointing", item >= 0);
    if (item < 0) return;
    if (item !== this.#tipped) replace(tip, this.content.tip(item));
    this.#tipped = item;
    const left = x + 16 + tip.offsetWidth > plot.clientWidth ? x - 16 - tip.offsetWidth : x + 16;
    tip.style.translate = `${Math.max(left, 0)}px ${clamp(y + 12, 0, Math.max(0, plot.clientHeight - tip.offsetHeight))}px`;
  }
}
