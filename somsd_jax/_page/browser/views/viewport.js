// Which part of a plane shows in a frame of pixels, and the axes beside it. In the plane, y points upwards.

import { boxOf, clamp, range } from "../base/arrays.js";
import { svg, themeColour } from "../base/dom.js";
import { formatted } from "../base/text.js";

const MARGIN = { left: 34, top: 2, right: 8, bottom: 20 };
const MOST_ZOOM = 60;
const PIXELS_A_TICK = 48;

export class Viewport {
  /**
   * @param {Box} box all that there is to see
   * @param {Point} size in pixels
   * @param {string} zoom such as "2,10.5,7": the factor and the point in the middle; empty for the whole box
   */
  constructor(box, size, zoom) {
    this.box = box;
    this.size = size;
    const room = [size[0] - MARGIN.left - MARGIN.right, size[1] - MARGIN.top - MARGIN.bottom].map((n) =>
      Math.max(n, 1),
    );
    const spans = [box[2] - box[0], box[3] - box[1]];
    const [factor, ...middle] = zoom.split(",").map((part) => Number(part) || 0);
    this.factor = clamp(factor, 1, MOST_ZOOM);
    /** Pixels for a length of 1. */
    this.scale = this.factor * Math.min(room[0] / spans[0], room[1] / spans[1]);
    const [width, height] = spans.map((span, axis) => Math.min(room[axis], span * this.scale));
    this.frame = { x: MARGIN.left + (room[0] - width) / 2, y: MARGIN.top + (room[1] - height) / 2, width, height };
    this.middle = [width, height].map((length, axis) => {
      const half = length / 2 / this.scale;
      return clamp(middle[axis] ?? 0, box[axis] + half, box[axis + 2] - half);
    });
    /** The pixel of the plane's origin. */
    this.origin = [
      this.frame.x + width / 2 - this.middle[0] * this.scale,
      this.frame.y + height / 2 + this.middle[1] * this.scale,
    ];
  }

  /** @type {(point: Point) => Point} */
  toPixel = ([x, y]) => [this.origin[0] + x * this.scale, this.origin[1] - y * this.scale];

  /** @type {(pixel: Point) => Point} */
  toPlane = ([x, y]) => [(x - this.origin[0]) / this.scale, (this.origin[1] - y) / this.scale];

  /** @param {Point} pixel */
  shows([x, y]) {
    const { frame } = this;
    return x >= frame.x && x <= frame.x + frame.width && y >= frame.y && y <= frame.y + frame.height;
  }

  /**
   * The zoom that is `times` closer, in which what was at one pixel is at another.
   * @param {number} times
   * @param {Point} from
   * @param {Point} to
   */
  zoomed(times, from = this.toPixel([this.middle[0], this.middle[1]]), to = from) {
    const factor = clamp(this.factor * times, 1, MOST_ZOOM);
    const [held, offset] = [this.toPlane(from), this.toPlane(to)];
    const middle = this.middle.map((own, axis) => held[axis] - ((offset[axis] - own) * this.factor) / factor);
    return zoomText(factor, middle);
  }

  /**
   * The zoom that has these points around its middle, and is no closer than this one.
   * @param {Point[]} points
   */
  around(points) {
    const [left, low, right, high] = boxOf(points);
    const fitting = Math.min(this.frame.width / (right - left), this.frame.height / (high - low)) / this.scale;
    return zoomText(this.factor * Math.min(1, 0.8 * fitting), [(left + right) / 2, (low + high) / 2]);
  }

  /** From the plane to pixels. */
  get transform() {
    return `translate(${this.origin}) scale(${this.scale} ${-this.scale})`;
  }

  /** The attributes of an inner SVG element that shows only what is within the frame. */
  get window() {
    const { x, y, width, height } = this.frame;
    return { ...this.frame, viewBox: `${x} ${y} ${width} ${height}` };
  }

  /**
   * @param {Point} units the length of 1 on each axis
   * @param {number} least the smallest step between two ticks
   */
  axes(units, least) {
    const { x, y, width, height } = this.frame;
    const [first, last] = [this.toPlane([x, y + height]), this.toPlane([x + width, y])];
    const [across, up] = [0, 1].map((axis) => {
      const step = Math.max(least, roundStep(PIXELS_A_TICK / this.scale / units[axis]));
      const [low, high] = [first, last].map((corner) => corner[axis] / units[axis] / step);
      const values = range(Math.max(0, Math.floor(high) - Math.ceil(low) + 1), Math.ceil(low)).map((n) => n * step);
      return values.map((value) => ({
        text: formatted(value, 6),
        at: this.toPixel([value * units[0], value * units[1]])[axis],
      }));
    });
    const ticks = [...across.map(({ at }) => `M${at} ${y + height}v4`), ...up.map(({ at }) => `M${x} ${at}h-4`)];
    const faint = themeColour("faint");
    return svg("g", { class: "axes", "font-size": 10.5, fill: faint }, [
      svg("path", { d: `M${x} ${y}v${height}h${width}${ticks.join("")}`, fill: "none", stroke: faint, opacity: 0.5 }),
      ...across.map(({ text, at }) => svg("text", { x: at, y: y + height + 15, "text-anchor": "middle" }, [text])),
      ...up.map(({ text, at }) => svg("text", { x: x - 7, y: at + 3.5, "text-anchor": "end" }, [text])),
    ]);
  }
}

/** @type {(factor: number, middle: number[]) => string} */
function zoomText(factor, middle) {
  return factor < 1.001 ? "" : [factor, ...middle].map((number) => Number(number.toPrecision(5))).join();
}

/**
 * The next of 1, 2, 5, 10, 20, …
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
}
