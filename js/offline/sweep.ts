/**
 * Runs a plan that Python made (inference/exact/plan.py): a tree of pairwise contractions.
 *
 * On the way up each step multiplies two nodes and sums variables out, so the root is Z(evidence).
 * On the way down each cell's probability is shared among the products that made it, so a
 * likelihood's leaf ends with its variable's posterior. Every node is scaled to a largest value of
 * one, and a node whose values lie too far apart is held in logs, so nothing underflows.
 */
import type { ExportedPlan } from "../generated/protocol";

/** Evidence by variable number. */
export interface Weights {
  likelihoods: Map<number, readonly number[]>;
  /** The variables set by do. Their tables are left out, which cuts them from their causes. */
  forced: Set<number>;
}

interface PlanNode {
  values: Float64Array;
  /** The posterior of each cell. */
  shares: Float64Array;
  inLogs: boolean;
  /** The log of what the values were divided by, or minus infinity if all are zero. */
  logScale: number;
  isChanged: boolean;
}

/** Where each combination of some variables lies in the left operand, and in the right. */
type Offsets = [left: Int32Array, right: Int32Array];

/** The result's cells run through `outer` and then `inner`. Each is a sum over `summed`. */
interface Step {
  left: PlanNode;
  right: PlanNode;
  result: PlanNode;
  outer: Offsets;
  inner: Offsets;
  summed: Offsets;
}

/** Two numbers above this can be multiplied with no loss of digits. */
const LEAST_PLAIN = 1e-150;
const MOST_INNER_CELLS = 1024;

export class Sweep {
  readonly #nodes: PlanNode[];
  readonly #steps: Step[];
  /** What each leaf was last filled from, where null is all ones. */
  readonly #sources: (readonly number[] | null)[] = [];

  constructor(private readonly plan: ExportedPlan) {
    const { sizes, scopes, steps } = plan;
    const cellsOf = (scope: number[]) => scope.reduce((cells, v) => cells * sizes[v], 1);
    const memory = new Float64Array(2 * scopes.reduce((all, scope) => all + cellsOf(scope), 0));
    let used = 0;
    const take = (cells: number) => {
      used += cells;
      return memory.subarray(used - cells, used);
    };
    const nodes = scopes.map(cellsOf).map((cells) => ({
      values: take(cells),
      shares: take(cells),
      inLogs: false,
      logScale: 0,
      isChanged: true,
    }));
    this.#nodes = nodes;
    this.#steps = steps.map(([left, right, summed], at) => {
      const own = scopes.length - steps.length + at;
      const kept = scopes[own];
      const offsets = (variables: number[]): Offsets => [
        offsetsIn(scopes[left], variables, sizes),
        offsetsIn(scopes[right], variables, sizes),
      ];
      let split = 0;
      while (split < kept.length - 1 && cellsOf(kept.slice(split)) > MOST_INNER_CELLS) split++;
      return {
        left: nodes[left],
        right: nodes[right],
        result: nodes[own],
        outer: offsets(kept.slice(0, split)),
        inner: offsets(kept.slice(split)),
        summed: offsets(summed),
      };
    });
  }

  /** log Z(evidence), or minus infinity. Only the steps above a changed leaf are run again. */
  logTotal({ likelihoods, forced }: Weights): number {
    const { tables } = this.plan;
    for (let leaf = 0; leaf < this.#nodes.length - this.#steps.length; leaf++) {
      const table = forced.has(leaf) ? null : tables[leaf];
      const source = table ?? likelihoods.get(leaf - tables.length) ?? null;
      if (isSame(source, this.#sources[leaf])) continue;
      this.#sources[leaf] = source;
      const node = this.#nodes[leaf];
      if (source) node.values.set(source);
      else node.values.fill(1);
      rescale(node);
      node.isChanged = true;
    }
    for (const step of this.#steps) {
      const { left, right, result } = step;
      if (!left.isChanged && !right.isChanged) continue;
      if (left.inLogs || right.inLogs) contractInLogs(step);
      else contract(step);
      left.isChanged = right.isChanged = false;
      result.isChanged = true;
    }
    return this.#nodes.reduce((total, node) => total + node.logScale, 0);
  }

  /** Every posterior as one flat vector, or null where the evidence is impossible, and log Z. */
  marginals(weights: Weights): [Float64Array<ArrayBuffer> | null, number] {
    const logTotal = this.logTotal(weights);
    if (logTotal === -Infinity) return [null, logTotal];
    this.#nodes[this.#nodes.length - 1].shares[0] = 1;
    for (const step of this.#steps.toReversed()) {
      step.left.shares.fill(0);
      step.right.shares.fill(0);
      if (step.left.inLogs || step.right.inLogs || step.result.inLogs) shareInLogs(step);
      else share(step);
    }
    const { tables, own } = this.plan;
    const flat = this.#nodes.slice(tables.length, tables.length + own).flatMap(({ shares }) => {
      const total = shares.reduce((a, b) => a + b);
      return Array.from(shares, (each) => each / total);
    });
    return [Float64Array.from(flat), logTotal];
  }
}

function isSame(now: readonly number[] | null, before: readonly number[] | null | undefined) {
  return now === before || (!!now && !!before && now.every((value, at) => value === before[at]));
}

/** Where each combination of `variables`, last fastest, lies in a table over `scope`. */
function offsetsIn(scope: number[], variables: number[], sizes: number[]): Int32Array {
  let offsets = new Int32Array(1);
  for (const v of variables) {
    const axis = scope.indexOf(v);
    const stride = axis < 0 ? 0 : scope.slice(axis + 1).reduce((all, u) => all * sizes[u], 1);
    const [before, size] = [offsets, sizes[v]];
    offsets = new Int32Array(before.length * size);
    for (let at = 0; at < before.length; at++)
      for (let state = 0; state < size; state++)
        offsets[at * size + state] = before[at] + state * stride;
  }
  return offsets;
}

/** Scales a node that holds plain numbers. */
function rescale(node: PlanNode): void {
  const { values } = node;
  let least = Infinity;
  let most = 0;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    if (value > most) most = value;
    if (value < least && value > 0) least = value;
  }
  node.logScale = Math.log(most);
  node.inLogs = least / most < LEAST_PLAIN;
  if (node.inLogs) values.set(values.map((value) => Math.log(value) - node.logScale));
  else if (most > 0 && most !== 1) for (let at = 0; at < values.length; at++) values[at] /= most;
}

/** Scales a node that holds logs, and goes back to plain numbers if it can. */
function rescaleLogs(node: PlanNode): void {
  const { values } = node;
  const most = values.reduce((a, b) => Math.max(a, b));
  const floor = most + Math.log(LEAST_PLAIN);
  node.logScale = most;
  node.inLogs = values.some((value) => value < floor && value > -Infinity);
  if (most === -Infinity) values.fill(0);
  else values.set(values.map((value) => (node.inLogs ? value - most : Math.exp(value - most))));
}

function logsOf({ values, inLogs }: PlanNode): Float64Array {
  return inLogs ? values : values.map(Math.log);
}

// These two loops take nearly all the time, so they call nothing.
function contract({ left, right, result, outer, inner, summed }: Step): void {
  const [a, b, out] = [left.values, right.values, result.values];
  const [[outerA, outerB], [innerA, innerB], [sumA, sumB]] = [outer, inner, summed];
  for (let i = 0, cell = 0; i < outerA.length; i++) {
    for (let j = 0; j < innerA.length; j++, cell++) {
      const atA = outerA[i] + innerA[j];
      const atB = outerB[i] + innerB[j];
      let total = 0;
      for (let k = 0; k < sumA.length; k++) total += a[atA + sumA[k]] * b[atB + sumB[k]];
      out[cell] = total;
    }
  }
  rescale(result);
}

function share({ left, right, result, outer, inner, summed }: Step): void {
  const [a, b, toA, toB] = [left.values, right.values, left.shares, right.shares];
  const [[outerA, outerB], [innerA, innerB], [sumA, sumB]] = [outer, inner, summed];
  const { values, shares } = result;
  const scale = Math.exp(result.logScale);
  for (let i = 0, cell = 0; i < outerA.length; i++) {
    for (let j = 0; j < innerA.length; j++, cell++) {
      if (shares[cell] === 0) continue;
      const atA = outerA[i] + innerA[j];
      const atB = outerB[i] + innerB[j];
      const ratio = shares[cell] / (values[cell] * scale);
      for (let k = 0; k < sumA.length; k++) {
        const part = ratio * a[atA + sumA[k]] * b[atB + sumB[k]];
        toA[atA + sumA[k]] += part;
        toB[atB + sumB[k]] += part;
      }
    }
  }
}

function eachCell({ outer, inner }: Step, visit: (cell: number, a: number, b: number) => void) {
  for (let i = 0, cell = 0; i < outer[0].length; i++)
    for (let j = 0; j < inner[0].length; j++)
      visit(cell++, outer[0][i] + inner[0][j], outer[1][i] + inner[1][j]);
}

function contractInLogs(step: Step): void {
  const [a, b, [sumA, sumB]] = [logsOf(step.left), logsOf(step.right), step.summed];
  const terms = new Float64Array(sumA.length);
  eachCell(step, (cell, atA, atB) => {
    let most = -Infinity;
    let total = 0;
    for (let k = 0; k < terms.length; k++) {
      terms[k] = a[atA + sumA[k]] + b[atB + sumB[k]];
      if (terms[k] > most) most = terms[k];
    }
    for (let k = 0; k < terms.length; k++)
      if (terms[k] > -Infinity) total += Math.exp(terms[k] - most);
    step.result.values[cell] = most + Math.log(total);
  });
  rescaleLogs(step.result);
}

function shareInLogs(step: Step): void {
  const { left, right, result } = step;
  const [a, b, out, [sumA, sumB]] = [logsOf(left), logsOf(right), logsOf(result), step.summed];
  eachCell(step, (cell, atA, atB) => {
    if (result.shares[cell] === 0) return;
    const whole = out[cell] + result.logScale;
    for (let k = 0; k < sumA.length; k++) {
      const part = result.shares[cell] * Math.exp(a[atA + sumA[k]] + b[atB + sumB[k]] - whole);
      left.shares[atA + sumA[k]] += part;
      right.shares[atB + sumB[k]] += part;
    }
  });
}
