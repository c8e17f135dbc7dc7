// A graph's nearest graphs, by the score of `somsd similar`: the cosine of hits that are damped, weighted towards
// the rare units, and spread over the map. `Space` defines it. Finding them for one graph takes a pass over the hits.

/** @import { Dataset } from "./dataset.js" */
import { cheapest, range } from "../base/arrays.js";

export class Similarity {
  /** @param {Dataset} data */
  constructor(data) {
    this.data = data;
    const units = data.lattice.units.length;
    /** Unit i of level l is column l·N + i. */
    this.width = units * data.levels.length;
    // Each graph's distinct columns, and its hits in those.
    this.offsets = new Uint32Array(data.count + 1);
    this.columns = new Uint32Array(data.owners.length * data.levels.length);
    this.values = new Float32Array(this.columns.length);
    const { offsets, columns, values } = this;
    const [holders, entryOf] = [new Uint32Array(this.width), new Int32Array(this.width).fill(-1)];
    let end = 0;
    for (let graph = 0; graph < data.count; graph++) {
      data.levels.forEach(({ winners }, level) => {
        for (let row = data.offsets[graph]; row < data.offsets[graph + 1]; row++) {
          const column = level * units + winners[row];
          if (entryOf[column] < offsets[graph]) {
            entryOf[column] = end;
            columns[end++] = column;
            holders[column]++;
          }
          values[entryOf[column]]++;
        }
      });
      offsets[graph + 1] = end;
    }
    const weights = Float32Array.from(holders, (count) => 1 + Math.log((1 + data.count) / (1 + count)));
    for (let entry = 0; entry < end; entry++) values[entry] = Math.sqrt(values[entry]) * weights[columns[entry]];
    this.scratch = new Float64Array(this.width);
    this.lengths = range(data.count).map((graph) => this.#length(graph));
  }

  /**
   * The best first, and the earlier of equals.
   * @param {number} graph
   * @param {number} count
   */
  nearest(graph, count) {
    const { offsets, columns, values, lengths } = this;
    const [once, twice] = [new Float64Array(this.width), new Float64Array(this.width)];
    for (let i = offsets[graph]; i < offsets[graph + 1]; i++) this.#spread(columns[i], values[i], once);
    for (let column = 0; column < this.width; column++) if (once[column]) this.#spread(column, once[column], twice);
    const scores = lengths.map((length, other) => {
      let product = 0;
      for (let i = offsets[other]; i < offsets[other + 1]; i++) product += values[i] * twice[columns[i]];
      // Rounding keeps the order of the sums from deciding a tie.
      return other === graph ? -1 : Math.fround(product / length / lengths[graph]);
    });
    return range(Math.min(count, scores.length - 1)).map(() => {
      const best = cheapest(scores.length, (other) => -scores[other]);
      const similarity = scores[best];
      scores[best] = -1;
      return { graph: best, similarity };
    });
  }

  /**
   * Of a graph's hits once they are spread.
   * @param {number} graph
   */
  #length(graph) {
    const { offsets, columns, values, scratch } = this;
    let squares = 0;
    for (let i = offsets[graph]; i < offsets[graph + 1]; i++) squares += this.#spread(columns[i], values[i], scratch);
    scratch.fill(0);
    return Math.sqrt(squares);
  }

  /**
   * Adds a hit to the sums of the units around it, and returns by how much the sum of their squares has grown.
   * @param {number} column
   * @param {number} value
   * @param {Float64Array} sums
   */
  #spread(column, value, sums) {
    const { offsets, steps, shares } = this.data.page.spreading;
    const unit = column % (offsets.length - 1);
    let growth = 0;
    for (let i = offsets[unit]; i < offsets[unit + 1]; i++) {
      const added = value * shares[i];
      growth += added * (2 * sums[column + steps[i]] + added);
      sums[column + steps[i]] += added;
    }
    return growth;
  }
}
