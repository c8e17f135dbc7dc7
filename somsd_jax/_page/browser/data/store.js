// The explorer's one state. Views change it with `update`, and follow it with `watch`; none calls another.

/** @import { Dataset } from "./dataset.js" */
import { readAddress, writeAddress } from "./address.js";
import { selectGraphs } from "./search.js";

/** Browsers refuse to rewrite the address at the rate of a drag. */
const ADDRESS_DELAY_MS = 150;
/** In a notebook's frame the address and the history are the notebook's. */
const hasAddress = location.protocol !== "about:";

export class Store {
  /** @type {{keys: (keyof State)[], draw: (state: State) => void}[]} */
  #watchers = [];
  #timer = 0;
  /** What the last minor change was of, while no other has followed. */
  #run = "";

  /** @param {Dataset} data */
  constructor(data) {
    this.data = data;
    this.state = readAddress(data, location.hash);
    /** The graphs that the query and the lasso leave; all, if there is neither. */
    this.selection = selectGraphs(data, this.state);
    addEventListener("popstate", () => {
      clearTimeout(this.#timer);
      this.#timer = 0;
      this.#run = "";
      this.#become(readAddress(data, location.hash));
    });
  }

  get hasSelection() {
    return Boolean(this.state.find.trim() || this.state.lasso);
  }

  /**
   * Calls `draw` now, and whenever one of these parts of the state has changed.
   * @param {(keyof State)[]} keys
   * @param {(state: State) => void} draw
   */
  watch(keys, draw) {
    this.#watchers.push({ keys, draw });
    draw(this.state);
  }

  /**
   * Each change is a step for the Back button, but changes with the same `run`, such as typing, make one together.
   * @param {Partial<State>} changes
   */
  update(changes, run = "") {
    const next = { ...this.state, ...changes };
    if (Object.entries(changes).every(([key, value]) => this.state[/** @type {keyof State} */ (key)] === value)) return;
    const isNewStep = !run || run !== this.#run;
    this.#run = run;
    if (hasAddress && isNewStep) {
      if (this.#timer) this.#rewrite();
      history.pushState(null, "", writeAddress(this.data, next));
    } else if (hasAddress) {
      this.#timer ||= setTimeout(() => this.#rewrite(), ADDRESS_DELAY_MS);
    }
    this.#become(next);
  }

  /** For when the colours have changed, and the state has not. */
  redraw() {
    for (const { keys, draw } of this.#watchers) if (keys.includes("theme")) draw(this.state);
  }

  #rewrite() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    history.replaceState(null, "", writeAddress(this.data, this.state));
  }

  /** @param {State} next */
  #become(next) {
    const before = this.state;
    const hasChanged = (/** @type {keyof State} */ key) => before[key] !== next[key];
    this.state = next;
    if (hasChanged("find") || hasChanged("lasso") || hasChanged("level"))
      this.selection = selectGraphs(this.data, next);
    for (const { keys, draw } of this.#watchers) if (keys.some(hasChanged)) draw(next);
  }
}
