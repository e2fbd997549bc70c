/** Mixtures of Normals, as a card shows them. `densityOf` is the twin of document/densities.py. */
import { CURVE_CELLS, CURVE_TAIL } from "../../generated/constants";
import type { Density } from "../../generated/protocol";
import { sum } from "../../shared/format";

/** One whose `sd` is 0 is a point mass. */
export interface Normal {
  weight: number;
  mean: number;
  sd: number;
}

/** The standard Normal's cdf: a power series, and a continued fraction where that loses digits. */
export function standardCdf(z: number): number {
  const height = Math.exp((-z * z) / 2) / Math.sqrt(2 * Math.PI);
  if (Math.abs(z) < 3) {
    let total = 0;
    for (let term = z, odd = 3; total + term !== total; term *= (z * z) / odd, odd += 2)
      total += term;
    return 0.5 + height * total;
  }
  let divisor = Math.abs(z);
  for (let depth = 50; height && depth; depth--) divisor = Math.abs(z) + depth / divisor;
  return z < 0 ? height / divisor : 1 - height / divisor;
}

function cdf(parts: readonly Normal[], x: number): number {
  let total = 0;
  for (const { weight, mean, sd } of parts)
    total += weight * (sd ? standardCdf((x - mean) / sd) : Number(x >= mean));
  return total;
}

function quantile(parts: readonly Normal[], p: number): number {
  let low = Math.min(...parts.map(({ mean, sd }) => mean - 4 * sd));
  let high = Math.max(...parts.map(({ mean, sd }) => mean + 4 * sd));
  for (let step = 0; step < 32; step++) {
    const middle = (low + high) / 2;
    if (cdf(parts, middle) >= p * (1 - 1e-14)) high = middle;
    else low = middle;
  }
  return parts.find(({ mean, sd }) => !sd && low <= mean && mean <= high)?.mean ?? high;
}

export function densityOf(every: readonly Normal[]): Density {
  const parts = every.filter(({ weight }) => weight > 0);
  const [first, low, median, high, last] = [CURVE_TAIL, 0.05, 0.5, 0.95, 1 - CURVE_TAIL].map((p) =>
    quantile(parts, p),
  );
  const reach = high - low || Infinity;
  const [start, stop] = [Math.max(first, low - reach), Math.min(last, high + reach)];
  const masses = new Map<number, number>();
  for (const { weight, mean, sd } of parts)
    if (!sd) masses.set(mean, (masses.get(mean) ?? 0) + weight);
  const spread = 1 - sum(masses.values());
  const tallest = Math.max(spread, ...masses.values());
  let heights: number[] = [];
  if (spread > CURVE_TAIL && start < stop) {
    const smooth = parts.filter(({ sd }) => sd);
    const reached = Array.from({ length: CURVE_CELLS + 1 }, (_, at) =>
      cdf(smooth, start + ((stop - start) * at) / CURVE_CELLS),
    );
    const cells = reached.slice(1).map((each, at) => each - reached[at]);
    const top = Math.max(...cells) || 1;
    heights = cells.map((cell) => ((cell / top) * spread) / tallest);
  }
  const stems = [...masses]
    .filter(([at]) => start <= at && at <= stop)
    .map(([at, mass]): [number, number] => [at, mass / tallest]);
  const centre = parts[0].mean;
  const mean = centre + sum(parts.map((part) => part.weight * (part.mean - centre)));
  const is_whole = stems.length > 1 && !heights.length && stems.every(([at]) => at % 1 === 0);
  return {
    type: "density",
    mean,
    median,
    low,
    high,
    start,
    stop,
    heights,
    stems,
    is_whole,
    mean_error: 0,
  };
}
