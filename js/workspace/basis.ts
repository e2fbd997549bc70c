/**
 * Exact posteriors for any setting of one control, as a weighted mean of those at its corners.
 * The kernel's side is workspace/questions/dragging.py.
 */

export interface Basis {
  /** Every posterior at the first corner, then at the second, and so on. */
  posteriors: Float64Array;
  logTotals: Float64Array;
}

/** Each corner's share w z / sum(w z) under a setting w, or null where that is impossible. */
export function sharesOf({ logTotals }: Basis, setting: readonly number[]): number[] | null {
  const logs = setting.map((weight, corner) => Math.log(weight) + logTotals[corner]);
  const top = Math.max(...logs);
  if (top === -Infinity) return null;
  const weights = logs.map((log) => Math.exp(log - top));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

/** Null where an impossible corner is given a share. */
export function mix(basis: Basis, shares: readonly number[]): Float64Array | null {
  const size = basis.posteriors.length / shares.length;
  const mean = new Float64Array(size);
  for (const [corner, share] of shares.entries()) {
    if (share === 0) continue;
    if (basis.logTotals[corner] === -Infinity) return null;
    for (let at = 0; at < size; at++) mean[at] += share * basis.posteriors[corner * size + at];
  }
  return mean;
}
