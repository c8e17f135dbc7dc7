// The graphs that the page holds, in columns. As in Python, vertices are rows, numbered across all graphs.

function offsetsOf(sizes) {
  const offsets = new Uint32Array(sizes.length + 1);
  sizes.forEach((size, i) => (offsets[i + 1] = offsets[i] + size));
  return offsets;
}

class GraphTable {
  constructor(columns) {
    Object.assign(this, columns);
    this.offsets = offsetsOf(this.sizes);
    this.edgeOffsets = offsetsOf(this.degrees);
    this.owners = new Uint32Array(this.degrees.length);
    this.sizes.forEach((_, graph) => this.owners.fill(graph, this.offsets[graph], this.offsets[graph + 1]));
    this.byScore = [...this.ids.keys()].sort((a, b) => this.scores[b] - this.scores[a]);
  }

  /** The graphs whose id or class holds the text: any with just that id, then the most unusual first. */
  find(text) {
    const holds = (name) => name?.toLowerCase().includes(text.toLowerCase());
    const found = this.byScore.filter((graph) => holds(this.ids[graph]) || holds(this.classes[graph]));
    return found.sort((a, b) => (this.ids[b] === text) - (this.ids[a] === text));
  }

  label(row) {
    return this.labelTexts[this.labels[row]];
  }

  children(row) {
    return this.steps.slice(this.edgeOffsets[row], this.edgeOffsets[row + 1]).map((step) => row + step);
  }

  members(level, unit) {
    const [winners, rows] = [this.winners[level], []];
    for (let row = winners.indexOf(unit); row >= 0; row = winners.indexOf(unit, row + 1)) rows.push(row);
    return rows;
  }

  /** Each vertex of the graph once, depth first from the roots, with its units on this level. */
  walk(graph, level) {
    const rows = Array.from({ length: this.sizes[graph] }, (_, i) => this.offsets[graph] + i);
    const [winners, hasParent] = [this.winners[level], new Set(rows.flatMap((row) => this.children(row)))];
    const pending = [...rows.filter((row) => !hasParent.has(row)), ...rows].reverse().map((row) => [row, 0]);
    const vertices = new Map();
    while (pending.length) {
      const [row, depth] = pending.pop();
      if (vertices.has(row)) continue;
      const children = this.children(row);
      const childUnits = children.map((child) => winners[child]);
      vertices.set(row, { row, depth, unit: winners[row], childUnits, isRoot: !hasParent.has(row) });
      for (const child of children.reverse()) pending.push([child, this.directed ? depth + 1 : 0]);
    }
    return [...vertices.values()];
  }
}
