// Pieces of SVG paths.

/** @param {Point[]} points */
export function through(points) {
  return `M${points.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
}

/**
 * The point so far from `from` on the way to `to`, and so far to the side of that way.
 * @param {Point} from
 * @param {Point} to
 * @param {number} forward
 * @returns {Point}
 */
export function towards([x, y], to, forward, aside = 0) {
  const length = Math.hypot(to[0] - x, to[1] - y) || 1;
  const [dx, dy] = [(to[0] - x) / length, (to[1] - y) / length];
  return [x + forward * dx - aside * dy, y + forward * dy + aside * dx];
}

/**
 * @param {Point} from
 * @param {Point} tip
 */
export function arrowHead(from, tip, size = 6) {
  return `${through([tip, towards(tip, from, size, 0.45 * size), towards(tip, from, size, -0.45 * size)])}z`;
}
