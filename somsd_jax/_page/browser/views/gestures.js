// The mouse and fingers on a figure, as taps, moves and lassos. Points are pixels within the element.

const LEAST_DRAG = 5;

/**
 * @typedef {object} Gestures
 * @property {(pixel: Point, isTouch: boolean) => void} tap
 * @property {(pixel: Point | null) => void} hover
 * @property {(times: number, from: Point, to: Point) => void} move zooms, and takes what is at `from` to `to`
 * @property {(event: PointerEvent) => boolean} isLasso
 * @property {(pixels: Point[], isDone: boolean) => void} lasso
 */

/**
 * @param {HTMLElement} element
 * @param {Gestures} on
 */
export function listenForGestures(element, on) {
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {Point[] | null} */
  let lasso = null;
  let [isDrag, isTouch] = [false, false];

  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  /** The middle of the first two fingers, and their distance. */
  const grip = () => {
    const [a, b = a] = pointers.values();
    const middle = /** @type {Point} */ ([(a[0] + b[0]) / 2, (a[1] + b[1]) / 2]);
    return { middle, width: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1 };
  };

  element.onpointerdown = (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, pixelOf(event));
    [isDrag, isTouch] = [pointers.size > 1, event.pointerType === "touch"];
    lasso = !isDrag && on.isLasso(event) ? [pixelOf(event)] : null;
  };

  element.onpointermove = (event) => {
    const [last, pixel] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!last || !event.buttons) return event.pointerType === "touch" ? undefined : on.hover(pixel);
    if (!isDrag && Math.hypot(pixel[0] - last[0], pixel[1] - last[1]) < LEAST_DRAG) return;
    isDrag = true;
    element.setPointerCapture(event.pointerId);
    on.hover(null);
    const before = grip();
    pointers.set(event.pointerId, pixel);
    lasso?.push(pixel);
    if (lasso) on.lasso(lasso, false);
    else on.move(grip().width / before.width, before.middle, grip().middle);
  };

  element.onpointerup = element.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (isDrag && lasso) on.lasso(lasso, true);
    lasso = null;
  };

  element.onpointerleave = () => on.hover(null);
  element.onclick = (event) => isDrag || on.tap(pixelOf(event), isTouch);

  // Where the page scrolls, the wheel scrolls it; a touchpad's pinch comes as Ctrl and the wheel.
  const onWheel = (/** @type {WheelEvent} */ event) => {
    const scrolls = window !== parent || document.documentElement.scrollHeight > innerHeight;
    if (scrolls && !event.ctrlKey) return;
    event.preventDefault();
    on.hover(null);
    on.move(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.003)), pixelOf(event), pixelOf(event));
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}
