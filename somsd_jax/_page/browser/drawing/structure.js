// Pictures of graphs: the layout that suits their kind, with a vertex and the part that its unit sees marked.

/** @import { Dataset } from "../data/dataset.js" */
import { boxOf, clamp } from "../base/arrays.js";
import { svg } from "../base/dom.js";
import { widthOf } from "../base/text.js";
import { layMolecule } from "./molecule.js";
import { layNetwork } from "./network.js";
import { layDependencies } from "./sentence.js";
import { sharePaint } from "./shares.js";
import { layTree } from "./tree.js";

/**
 * @typedef {object} Marks
 * @property {number} [focus]
 * @property {Set<number>} [seen] what the unit of the focus sees
 * @property {number} [cause] the unusual vertex
 * @property {Set<number>} [differing] from another molecule
 * @property {boolean} [isPainted] with the vertices' shares of the prediction, if there is one
 * @property {number} [like] a molecule to align it with
 */

const MOST_DRAWN = { molecule: 600, sentence: 400, tree: 400, graph: 150 };
const MOST_IN_THUMBNAIL = { molecule: 150, sentence: 11, tree: 9, graph: 60 };
/** @type {Point} */
const THUMBNAIL = [220, 130];
/** Below this a picture scrolls, as its text would be too small. */
const LEAST_SCALE = 0.8;

/**
 * A whole graph or, if it is too large, what lies around the vertex marked.
 * @param {Dataset} data
 * @param {number} graph
 * @param {Marks} marks
 * @param {Point} room
 */
export function drawGraph(data, graph, marks, room) {
  const rows = data.around(marks.focus ?? marks.cause ?? data.offsets[graph], MOST_DRAWN[data.page.kind]);
  const layout = layOut(data, rows, room, marks.like);
  const box = boxAround(layout, rows);
  const scale = clamp(scaleToFit(box, room), data.page.kind === "molecule" ? 0.5 : LEAST_SCALE, 1.35);
  const picture = painted(data, layout, marks, box);
  picture.setAttribute("width", String(scale * (box[2] - box[0])));
  picture.setAttribute("height", String(scale * (box[3] - box[1])));
  return { picture, drawn: rows.length };
}

/**
 * A small picture: of the part that is seen and a little more, or with no marks of the graph's top or whole.
 * @param {Dataset} data
 * @param {number} graph
 * @param {Marks} marks
 */
export function drawThumbnail(data, graph, marks = {}) {
  const { kind } = data.page;
  const [most, isHierarchy] = [MOST_IN_THUMBNAIL[kind], kind === "tree" || kind === "sentence"];
  const top = marks.focus ?? marks.cause ?? data.rows(graph).find((row) => data.isRoot(row)) ?? data.offsets[graph];
  let rows = data.around(top, most);
  if (isHierarchy && marks.seen) {
    rows = [...new Set([top, ...data.parents(top).slice(0, 1), ...marks.seen])].slice(0, most).sort((a, b) => a - b);
  }
  const layout = layOut(data, rows, THUMBNAIL, marks.like);
  const whole = boxAround(layout, rows);
  const isCropped = !isHierarchy && marks.seen && scaleToFit(whole, THUMBNAIL) < LEAST_SCALE;
  const box = isCropped
    ? boxAround(
        layout,
        rows.filter((row) => marks.seen?.has(row)),
      )
    : whole;
  // A small part is not blown up; more of what surrounds it shows.
  const scale = Math.min(scaleToFit(box, THUMBNAIL), isCropped ? LEAST_SCALE : 1.1);
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  const [dx, dy] = [Math.max(box[2] - x, (0.36 * THUMBNAIL[0]) / scale), THUMBNAIL[1] / 2 / scale];
  return painted(data, layout, marks, [x - dx, y - dy, x + dx, y + dy]);
}

/**
 * @param {Dataset} data
 * @param {number[]} rows
 * @param {Point} room
 * @param {number} [like]
 */
function layOut(data, rows, room, like) {
  const { kind } = data.page;
  if (kind === "molecule") return layMolecule(data, rows, like);
  if (kind === "graph") return layNetwork(data, rows);
  if (kind === "sentence") {
    const hasPhrases = data.rows(data.owners[rows[0]]).some((row) => !data.text(row));
    return hasPhrases ? layTree(data, rows, false) : layDependencies(data, rows);
  }
  const [down, sideways] = [layTree(data, rows, false), layTree(data, rows, true)];
  const [downFit, sidewaysFit] = [down, sideways].map((layout) => scaleToFit(boxAround(layout, rows), room));
  // Where neither fits, a tall picture is easier to scroll and to follow than a wide one.
  return downFit >= clamp(sidewaysFit, 0.4, LEAST_SCALE) ? down : sideways;
}

/** @type {(box: Box, room: Point) => number} */
const scaleToFit = (box, room) => Math.min(room[0] / (box[2] - box[0]), room[1] / (box[3] - box[1]));

/** @param {LaidVertex} node */
function halfWidth({ text }) {
  return Math.max(widthOf(text) / 2 + 6, 9);
}

/**
 * @param {Layout} layout
 * @param {number[]} rows
 */
function boxAround({ nodes, edges }, rows) {
  /** @type {Point[]} */
  const corners = rows.flatMap((row) => {
    const node = /** @type {LaidVertex} */ (nodes.get(row));
    const { x, y, notes = [], beside } = node;
    const half = Math.max(halfWidth(node), ...notes.map((note) => widthOf(note) / 2));
    return [
      [x - half, y - 9],
      [x + half, y + 9 + 13 * notes.length],
      [x + 1.3 * (beside?.dx ?? 0), y + (beside?.dy ?? 0)],
    ];
  });
  for (const { label } of rows.length === nodes.size ? edges : []) if (label) corners.push([label.x, label.y]);
  return boxOf(corners, 8);
}

/**
 * @param {Dataset} data
 * @param {Layout} layout
 * @param {Marks} marks
 * @param {Box} box
 */
function painted(
  data,
  { nodes, edges, look },
  { focus, seen, cause, differing, isPainted },
  [left, top, right, bottom],
) {
  const isAtoms = look === "molecule";
  const isSeen = (/** @type {number[]} */ ...rows) => rows.every((row) => seen?.has(row));
  const faded = (/** @type {number[]} */ ...rows) => (seen && !isSeen(...rows) ? "unseen" : "");
  /** @type {(node: LaidVertex, grown: number, kind: string) => SVGElement} */
  const pill = (node, grown, kind) => {
    const [dx, dy] = (isAtoms ? [Math.max(widthOf(node.text) / 2 + 1, 6.5), 6.5] : [halfWidth(node), 8.5]).map(
      (half) => half + grown,
    );
    return svg("rect", { class: kind, x: node.x - dx, y: node.y - dy, width: 2 * dx, height: 2 * dy, rx: dy });
  };

  const isLit = (/** @type {number[]} */ ...rows) => rows.every((row) => (differing ?? seen)?.has(row));
  const highlights = [
    ...edges.filter(({ from, to }) => isLit(from, to)).map(({ path, spine }) => svg("path", { d: spine ?? path })),
    ...[...nodes].filter(([row]) => isLit(row)).map(([, node]) => pill(node, differing ? 5 : 2, "")),
  ];
  const paint = isPainted && sharePaint(data);
  /** @type {(row: number, node: LaidVertex) => Child} */
  const share = (row, node) => {
    if (!paint) return null;
    const [{ colour, opacity }, shape] = [paint(row), pill(node, isAtoms ? 5 : 1, "share")];
    shape.style.cssText = `fill: ${colour}; opacity: ${opacity}`;
    return shape;
  };
  const lines = edges.map(({ from, to, path, dashes, head, label }) =>
    svg("g", { class: `edge ${faded(from, to)}` }, [
      path && svg("path", { d: path }),
      dashes && svg("path", { d: dashes, class: "dashes" }),
      head && svg("path", { d: head, class: "head" }),
      label?.text && svg("text", { x: label.x, y: label.y }, [label.text]),
    ]),
  );
  const vertices = [...nodes].map(([row, node]) => {
    const { x, y, text, notes = [], beside, stereo, colour } = node;
    const kinds = `vertex ${faded(row)} ${isSeen(row) ? "seen" : ""} ${row === focus ? "focus" : ""}`;
    return svg("g", { class: kinds, "data-row": row, style: colour && `--own: ${colour}` }, [
      row === cause && pill(node, 5, "cause"),
      pill(node, isAtoms ? 2 : 0, "body"),
      share(row, node),
      text && svg("text", { x, y }, [text]),
      beside?.text && svg("text", { x: x + beside.dx, y: y + beside.dy, class: "beside" }, [beside.text]),
      stereo && svg("text", { x: x + stereo.dx, y: y + stereo.dy, class: "stereo" }, [stereo.text]),
      ...notes.map((note, i) => svg("text", { x, y: y + 17 + 12 * i, class: "under" }, [note])),
    ]);
  });
  const viewBox = `${left} ${top} ${right - left} ${bottom - top}`;
  return svg(
    "svg",
    {
      class: `structure ${look} ${paint ? "painted" : ""} ${differing ? "differences" : ""}`,
      viewBox,
      "aria-hidden": true,
    },
    [svg("g", { class: "highlight" }, highlights), ...(isAtoms ? [...vertices, ...lines] : [...lines, ...vertices])],
  );
}
