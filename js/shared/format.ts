/**
 * Numbers as text. One that is not exactly 0 or 1 never reads as 0 or 1.
 * They are rounded as in core/display.py, so that the page, pictures and Python agree.
 */
import { NOISE, PERCENT_DECIMALS, ROUGH_FLOOR } from "../generated/constants";

/** A posterior this near to 1 differs from it only by rounding error. */
const ROUNDING = 4e-16;

/** Rounds halves to even, ignoring floating-point error in the value. */
function nearest(number: number): number {
  const below = Math.floor(number);
  return Math.abs(number - below - 0.5) < NOISE ? below + Math.abs(below % 2) : Math.round(number);
}

/** Below `floor`, an approximate probability reads only as a bound. */
export function percent(
  probability: number,
  certain = probability >= 1 - ROUNDING,
  floor = 0,
): string {
  if (probability <= 0) return "0";
  if (certain) return "100%";
  const scale = 10 ** PERCENT_DECIMALS;
  const [units, most] = [100 * scale * probability, 100 * scale - 1];
  if (probability < floor && floor < ROUGH_FLOOR) return `<${measure(floor, 0)}`;
  if (units < 1 - NOISE && floor < ROUGH_FLOOR) {
    const [mantissa, power] = probability.toExponential(14).split("e").map(Number);
    const tenths = nearest(10 * mantissa);
    return `${(tenths < 100 ? tenths / 10 : 1).toFixed(1)}e${power + Number(tenths === 100)}`;
  }
  const sign = units < 1 - NOISE ? "<" : units > most + NOISE ? ">" : "";
  return `${sign}${(clamp(nearest(units), 1, most) / scale).toFixed(PERCENT_DECIMALS)}%`;
}

/** One state's percentage. It never reads 100% while another state is possible at all. */
export function percentOf(distribution: readonly number[], at: number, floor = 0): string {
  const hasRival = distribution.some((value, other) => other !== at && value > 0);
  return percent(distribution[at], !hasRival, floor);
}

/** Marks a percentage as approximate. Over bins a bound such as >99.9% holds as it stands. */
export function hedged(text: string, floor: number): string {
  return floor >= ROUGH_FLOOR || (floor && !/^[<>]/.test(text)) ? `≈${text}` : text;
}

/** A number to the third digit of its spread, or with no spread to six digits of its own. */
export function measure(value: number, spread: number): string {
  if (!value) return "0";
  const [own, wide] = [value, spread].map((each) => Number(each.toExponential(14).split("e")[1]));
  const place = Math.max(spread ? Math.max(wide - 2, own - 11) : own - 5, -300);
  const rounded = Number(`${nearest(value / Number(`1e${place}`))}e${place}`);
  const size = Math.abs(rounded);
  const isPlain = !size || (size >= 1e-4 && size < 1e6);
  return isPlain ? String(rounded) : rounded.toExponential().replace("+", "");
}

/** A mean or a quantile in its interval. On one side of zero, it keeps two digits. */
export function statistic(value: number, low: number, high: number): string {
  const most = low < 0 && high > 0 ? Infinity : 10 * Math.abs(value);
  return measure(value, Math.min(high - low, most));
}

function significant(value: number, digits: number): number {
  if (!Number.isFinite(value)) return value;
  const [mantissa, power] = value.toExponential().split("e");
  return Number(`${nearest(Number(`${mantissa}e${digits - 1}`))}e${Number(power) - digits + 1}`);
}

/** A number to a few significant digits, without trailing zeros. */
export function decimal(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e7)) {
    return significant(value, Math.min(digits, 3)).toExponential();
  }
  const rounded = significant(value, digits);
  if (rounded === 1 && value < 1 - ROUNDING && digits < 15) return decimal(value, digits + 1);
  return String(rounded);
}

/** Six significant digits, or a whole number in full. */
export function utility(value: number): string {
  const size = Math.abs(value);
  if (!size) return "0";
  if (size < 1e-4 || size >= 1e12) {
    return significant(value, 6)
      .toExponential()
      .replace(/e(.)(\d)$/, "e$10$2");
  }
  const maximumFractionDigits = Math.max(0, 5 - Math.floor(Math.log10(size)));
  return value.toLocaleString("en-US", { maximumFractionDigits, roundingMode: "halfEven" });
}

/** A number given by its natural log, which may lie far outside the range of a float. */
export function fromLog(log: number): string {
  if (Math.abs(log) < 600) return decimal(Math.abs(log) < 1e-12 ? 1 : Math.exp(log));
  const power = Math.floor(log / Math.LN10);
  return `${(10 ** (log / Math.LN10 - power)).toFixed(2)}e${power > 0 ? "+" : ""}${power}`;
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}
