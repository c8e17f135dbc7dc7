/** @param {number} count */
export function range(count, start = 0) {
  return Array.from({ length: count }, (_, i) => start + i);
}

/**
 * Where each of consecutive runs starts, and where the last ends.
 * @param {ArrayLike<number>} sizes
 */
export function offsetsOf(sizes) {
  const offsets = new Uint32Array(sizes.length + 1);
  for (let i = 0; i < sizes.length; i++) offsets[i + 1] = offsets[i] + sizes[i];
  return offsets;
}

/**
 * For each of `count` groups, the positions that belong to it, in order.
 * @param {ArrayLike<number>} groups
 * @param {number} count
 */
export function grouped(groups, count) {
  const sizes = new Uint32Array(count);
  for (let i = 0; i < groups.length; i++) sizes[groups[i]]++;
  const offsets = offsetsOf(sizes);
  const [next, order] = [offsets.slice(), new Uint32Array(groups.length)];
  for (let i = 0; i < groups.length; i++) order[next[groups[i]]++] = i;
  return (/** @type {number} */ group) => order.subarray(offsets[group], offsets[group + 1]);
}

/**
 * Each distinct value with its count, the commonest first.
 * @template T
 * @param {Iterable<T>} values
 * @returns {[T, number][]}
 */
export function commonest(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/**
 * The least and the greatest, NaN apart.
 * @param {ArrayLike<number>} values
 */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    if (values[i] < low) low = values[i];
    if (values[i] > high) high = values[i];
  }
  return [low, high];
}

/**
 * The first of `count` items with the least cost, if that is under `limit`; otherwise -1.
 * @param {number} count
 * @param {(item: number) => number} cost
 */
export function cheapest(count, cost, limit = Infinity) {
  let [best, least] = [-1, limit];
  for (let item = 0; item < count; item++) {
    const own = cost(item);
    if (own < least) [best, least] = [item, own];
  }
  return best;
}

/**
 * What it costs to go to a point by an arrow key: the way aside counts double. Infinity if it is not ahead.
 * @param {Point} from
 * @param {Point} to
 * @param {Point} direction
 */
export function detour([x, y], to, [dx, dy], least = 0) {
  const [across, up] = [to[0] - x, to[1] - y];
  const [ahead, aside] = [across * dx + up * dy, Math.abs(across * dy - up * dx)];
  return ahead > least ? Math.abs(ahead) + 2 * aside : Infinity;
}

/**
 * @param {Point[]} points
 * @returns {Box}
 */
export function boxOf(points, margin = 0) {
  const [[left, right], [low, high]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  return [left - margin, low - margin, right + margin, high + margin];
}

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/**
 * The size that all but a fiftieth of the values stay within, NaN apart; 1 if that is 0.
 * @param {ArrayLike<number>} values
 */
export function usualSize(values) {
  const sizes = Float32Array.from(values, Math.abs)
    .filter((size) => size >= 0)
    .sort();
  return sizes[Math.floor(0.98 * sizes.length)] || 1;
}
