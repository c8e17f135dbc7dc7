// The graphs that the page holds, and the ways through them.

import { grouped, offsetsOf, range, sum } from "../base/arrays.js";
import { dotted, formatted, shortId } from "../base/text.js";
import { FreeLattice } from "./free_lattice.js";
import { Lattice } from "./lattice.js";
import { Similarity } from "./nearest.js";
import { valuesOf } from "./variables.js";

const NEAREST = 6;

/**
 * @param {Texts} texts
 * @param {number} item
 */
export function textAt({ names, values }, item) {
  return names[values[item]] ?? "";
}

/**
 * @param {Tally} tally
 * @param {number} unit
 * @returns {[value: number, count: number][]}
 */
export function entriesAt({ offsets, values, counts }, unit) {
  return range(offsets[unit + 1] - offsets[unit], offsets[unit]).map((entry) => [values[entry], counts[entry]]);
}

export class Dataset {
  /** @type {((unit: number) => Uint32Array)[]} */
  #members = [];
  /** @type {Similarity | undefined} */
  #similarity;
  /** Unsigned, so a negative id needs its sign back. */
  #ids;
  /** @type {Map<string, number[]> | undefined} */
  #byId;

  /** @param {PageData} page */
  constructor(page) {
    this.page = page;
    this.graphs = page.graphs;
    this.vertices = page.vertices;
    this.levels = page.levels;
    this.lattice = page.lattice.cells ? new FreeLattice(page.lattice, page.lattice.cells) : new Lattice(page.lattice);
    this.count = page.graphs.ids.length;
    this.isSample = this.count < page.totals.graphs;
    this.#ids = offsetsOf(page.vertices.ids.steps);
    this.offsets = offsetsOf(page.graphs.sizes);
    this.edgeOffsets = offsetsOf(page.vertices.degrees);
    this.owners = new Uint32Array(page.vertices.degrees.length);
    for (let graph = 0; graph < this.count; graph++)
      this.owners.fill(graph, this.offsets[graph], this.offsets[graph + 1]);
    this.edgeParents = new Uint32Array(page.edges.steps.length);
    for (let row = 0; row < this.owners.length; row++) {
      for (let edge = this.edgeOffsets[row]; edge < this.edgeOffsets[row + 1]; edge++) this.edgeParents[edge] = row;
    }
    this.edgeChildren = this.edgeParents.map((parent, edge) => parent + page.edges.steps[edge]);
    this.edgesTo = page.directed ? grouped(this.edgeChildren, this.owners.length) : () => new Uint32Array();
    const { scores, ordinary } = page.graphs;
    /** The graphs that stand out, the most unusual first. */
    this.unusual = range(this.count)
      .filter((graph) => !ordinary[graph])
      .sort((a, b) => scores[b] - scores[a]);

    const classed = sum([...page.classSizes]);
    /** Each class's share of the graphs, or the vertices, that have one. */
    this.baseRates = Array.from(page.classSizes, (size) => size / classed);
    this.target = page.variables.find(({ key }) => key === "target:graph");
  }

  /**
   * Ids need not be unique. Case counts only where it tells two apart.
   * @param {string} id
   */
  withId(id) {
    const { ids } = this.graphs;
    this.#byId ??= Map.groupBy(range(this.count), (graph) => ids[graph].trim().toLowerCase());
    const alike = (id && this.#byId.get(id.toLowerCase())) || [];
    const exact = alike.filter((graph) => ids[graph].trim() === id);
    return exact.length ? exact : alike;
  }

  /** @param {number} graph */
  rows(graph) {
    return range(this.graphs.sizes[graph], this.offsets[graph]);
  }

  /** @param {number} row */
  edgesFrom(row) {
    return range(this.vertices.degrees[row], this.edgeOffsets[row]);
  }

  /** @param {number} row */
  children(row) {
    return [...this.edgeChildren.subarray(this.edgeOffsets[row], this.edgeOffsets[row + 1])];
  }

  /**
   * None in an undirected graph, where every neighbour is a child.
   * @param {number} row
   */
  parents(row) {
    return Array.from(this.edgesTo(row), (edge) => this.edgeParents[edge]);
  }

  /** @param {number} row */
  neighbours(row) {
    return [...this.parents(row), ...this.children(row)];
  }

  /**
   * The edges between these vertices; an undirected one once.
   * @param {number[]} rows
   */
  edgesAmong(rows) {
    const held = new Set(rows);
    return rows
      .flatMap((row) => this.edgesFrom(row))
      .map((edge) => ({ edge, from: this.edgeParents[edge], to: this.edgeChildren[edge] }))
      .filter(({ from, to }) => held.has(to) && (this.page.directed || from <= to));
  }

  /** @param {number} row */
  isRoot(row) {
    return this.page.directed && this.edgesTo(row).length === 0;
  }

  /** @param {number} row */
  label(row) {
    return textAt(this.vertices.labels, row);
  }

  /**
   * An atom's symbol, or the label without any numbers that follow its categories.
   * @param {number} row
   */
  shortLabel(row) {
    if (this.page.kind === "molecule") return this.text(row);
    return (this.vertices.categories && textAt(this.vertices.categories, row)) || this.label(row);
  }

  /**
   * An atom's symbol, a word, or the label.
   * @param {number} row
   */
  text(row) {
    return textAt(this.vertices.texts ?? this.vertices.labels, row);
  }

  /** @param {number} graph */
  sentence(graph) {
    return this.rows(graph)
      .map((row) => this.text(row))
      .filter(Boolean)
      .join(" ");
  }

  /**
   * It tells apart isomers that a drawing does not.
   * @param {number} graph
   */
  smiles(graph) {
    const { smiles, variables } = this.page;
    const variable = smiles === null ? undefined : variables.find(({ key }) => key === `graph:${smiles}`);
    return variable?.names?.[valuesOf(this, variable)[graph]] ?? "";
  }

  /**
   * An attribute of the vertices, or a column of their label.
   * @param {string} name
   */
  vertexVariable(name) {
    return this.page.variables.find(({ title, per }) => title === name && per === "vertex");
  }

  /**
   * @param {string} name
   * @param {number} row
   */
  vertexText(name, row) {
    const variable = this.vertexVariable(name);
    return variable?.names?.[valuesOf(this, variable)[row]] ?? "";
  }

  /** @param {number} row */
  vertexId(row) {
    const id = this.#ids[row + 1] | 0;
    return this.vertices.ids.names?.[id] ?? String(id);
  }

  /** @param {number} row */
  vertexName(row) {
    return `#${this.vertexId(row)}`;
  }

  /** @param {number} graph */
  className(graph) {
    const number = this.graphs.classes[graph];
    return number < 0 ? "" : `class ${this.page.classNames[number]}`;
  }

  /**
   * A graph's class and target, where it has them.
   * @param {number} graph
   */
  outcome(graph) {
    const value = this.target ? valuesOf(this, this.target)[graph] : NaN;
    return dotted(this.className(graph), !Number.isNaN(value) && `${this.target?.title} ${formatted(value)}`);
  }

  /**
   * Beside a sentence's words, its id gets one line.
   * @param {number} graph
   */
  graphName(graph) {
    return this.page.kind === "sentence" ? shortId(this.graphs.ids[graph]) : this.graphs.ids[graph];
  }

  /** @param {number} graph */
  cause(graph) {
    return this.offsets[graph] + this.graphs.causes[graph];
  }

  /**
   * The vertex to ring, if the graph is unusual.
   * @param {number} graph
   */
  oddVertex(graph) {
    return this.graphs.ordinary[graph] ? undefined : this.cause(graph);
  }

  /** @param {number} graph */
  reason(graph) {
    return textAt(this.graphs.reasons, graph);
  }

  /**
   * @param {number} graph
   * @returns {Point}
   */
  place(graph) {
    return [this.graphs.places[2 * graph], this.graphs.places[2 * graph + 1]];
  }

  /** @param {number} graph */
  nearest(graph) {
    this.#similarity ??= new Similarity(this);
    return this.#similarity.nearest(graph, NEAREST);
  }

  /**
   * The rows that a unit wins.
   * @param {number} level
   * @param {number} unit
   */
  members(level, unit) {
    this.#members[level] ??= grouped(this.levels[level].winners, this.lattice.units.length);
    return this.#members[level](unit);
  }

  /**
   * The graphs with a vertex on a unit.
   * @param {number} level
   * @param {number} unit
   */
  holders(level, unit) {
    return [...new Set(this.members(level, unit).map((row) => this.owners[row]))];
  }

  /**
   * The graphs with a vertex in a region, as `somsd cluster` counts them.
   * @param {number} level
   * @param {number} region
   */
  holdersOfRegion(level, region) {
    const { winners, regionOfUnit } = this.levels[level];
    return range(this.count).filter((graph) =>
      winners.subarray(this.offsets[graph], this.offsets[graph + 1]).some((unit) => regionOfUnit[unit] === region),
    );
  }

  /**
   * The part that a unit of this level sees of a vertex, the nearest first.
   * @param {number} level
   * @param {number} row
   */
  seen(level, row) {
    const { steps, up, below } = this.levels[level].reach;
    const distances = new Map([[row, 0]]);
    for (const [vertex, distance] of distances) {
      if (distance === steps) break;
      for (const next of up ? this.neighbours(vertex) : this.children(vertex)) {
        if (!distances.has(next)) distances.set(next, distance + 1);
      }
    }
    const rows = new Set(distances.keys());
    for (const vertex of below ? rows : []) for (const child of this.children(vertex)) rows.add(child);
    return rows;
  }

  /**
   * A vertex's whole graph or, if that has more than `most` vertices, those nearest to it. They are in order.
   * @param {number} row
   * @param {number} most
   */
  around(row, most) {
    if (this.graphs.sizes[this.owners[row]] <= most) return this.rows(this.owners[row]);
    const rows = new Set([row]);
    for (const vertex of rows) {
      for (const next of this.neighbours(vertex)) if (rows.size < most) rows.add(next);
    }
    return [...rows].sort((a, b) => a - b);
  }

  /**
   * Each vertex of a graph once with its depth, depth first from the roots; or in order, if it is not drawn as a tree.
   * @param {number} graph
   * @returns {[row: number, depth: number][]}
   */
  walk(graph) {
    const rows = this.rows(graph);
    if (this.page.kind !== "tree" && rows.every((row) => this.text(row))) return rows.map((row) => [row, 0]);
    const pending = [...rows.filter((row) => this.isRoot(row)), ...rows].reverse().map((row) => [row, 0]);
    const depths = new Map();
    for (let next = pending.pop(); next; next = pending.pop()) {
      const [row, depth] = next;
      if (depths.has(row)) continue;
      depths.set(row, depth);
      for (const child of this.children(row).reverse()) pending.push([child, depth + 1]);
    }
    return [...depths];
  }
}
