// The explorer's one state. Views change it with `update`, and follow it with `watch`; none calls another.

/** @import { Dataset } from "./dataset.js" */
import { readAddress, writeAddress } from "./address.js";
import { pinnedToLevel } from "./query.js";
import { selectGraphs } from "./search.js";

/** Browsers refuse to rewrite the address at the rate of a drag. */
const ADDRESS_DELAY_MS = 150;
/** In a notebook's frame the address and the history are the notebook's. */
const hasAddress = location.protocol !== "about:";

/** @type {(keyof State)[]} What the selection and its order depend on. */
export const SELECTING = ["find", "lasso", "lassoPlane", "level", "sort", "order"];

export class Store {
  /** @type {{keys: (keyof State)[], draw: (state: State) => void}[]} */
  #watchers = [];
  /** @type {((next: State, before: State) => Partial<State>)[]} */
  #followers = [];
  #timer = 0;
  /** What the last minor change was of, while no other has followed. */
  #run = "";
  /** Whether the present change is the browser's Back or Forward. */
  isFromHistory = false;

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
      const next = readAddress(data, location.hash);
      this.isFromHistory = true;
      this.#reselect(next);
      this.#become(next);
      this.isFromHistory = false;
    });
  }

  get hasSelection() {
    return Boolean(this.selection.meaning);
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
   * `follow` may add to each change, such as the move of a figure to what is chosen, within the same step.
   * @param {(next: State, before: State) => Partial<State>} follow
   */
  addFollower(follow) {
    this.#followers.push(follow);
  }

  /**
   * Each change is a step for the Back button, but changes with the same `run`, such as typing, make one together.
   * @param {Partial<State>} changes
   */
  update(changes, run = "") {
    if (Object.entries(changes).every(([key, value]) => this.state[/** @type {keyof State} */ (key)] === value)) return;
    const next = { ...this.state, ...changes };
    if (next.level !== this.state.level) next.find = changes.find ?? pinnedToLevel(this.data, this.state);
    this.#reselect(next);
    for (const follow of this.#followers) Object.assign(next, follow(next, this.state));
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
  #reselect(next) {
    if (SELECTING.some((key) => next[key] !== this.state[key])) this.selection = selectGraphs(this.data, next);
  }

  /** @param {State} next */
  #become(next) {
    const before = this.state;
    const hasChanged = (/** @type {keyof State} */ key) => before[key] !== next[key];
    this.state = next;
    for (const { keys, draw } of this.#watchers) if (keys.some(hasChanged)) draw(next);
  }
}
