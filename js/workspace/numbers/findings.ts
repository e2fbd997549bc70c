/** A finding on a number: reading it from text, and setting it. */
import type { Control, Setting, Span } from "../dragging";
import type { Store } from "../store";

export const NOTHING: Span = { low: null, high: null };

export function numberControl(name: string, force: boolean): Control {
  return {
    id: `number ${force} ${name}`,
    question: "number_basis",
    arguments: { name, force },
    node: name,
  };
}

/** Only a single value can be set by force. */
export function numberSetting(name: string, span: Span, force: boolean): Setting {
  return { control: numberControl(name, force && valueIn(span) !== null), values: [], span };
}

export function valueIn({ low, high }: Span): number | null {
  return low === high ? low : null;
}

export function commitNumber(store: Store, name: string, span: Span, force: boolean) {
  const setting = numberSetting(name, span, force);
  const args = { name, low: span.low, high: span.high, force: force && valueIn(span) !== null };
  return store.dragging.commit(setting, store.bridge.edit("set_number", args, setting.control.id));
}

const NUMBER = String.raw`([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)`;
const ONE = new RegExp(`^(=|[<>]=?|[≤≥])?${NUMBER}$`, "i");
const TWO = new RegExp(`^${NUMBER}(?:\\.\\.|to|[~–到至])${NUMBER}$`, "i");

const GROUPED = /(?<![\d,]|\d |(?<!\.)\.)[1-9]\d{0,2}([, ])\d{3}(?:\1\d{3})*(?![\d,]| \d)/g;

/** Without the signs between thousands, unless they could mean something else. */
function ungrouped(text: string, locale?: string): string {
  const hasDecimalComma = (0.5).toLocaleString(locale).includes(",");
  return text.replace(GROUPED, (number, sign) => {
    const groups = number.split(sign);
    const mayBeRange = groups.length === 2 && groups[1][0] !== "0" && +groups[0] < +groups[1];
    return (sign === "," ? hasDecimalComma : mayBeRange) ? number : groups.join("");
  });
}

/** Without the unit, where that stands after a number, or as a currency sign before one. */
function withoutUnit(text: string, unit: string): string {
  if (!unit || /^[\d.]+$/.test(unit)) return text;
  const own = unit.normalize("NFKC").replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const after = `(?<=\\d${/^\d/.test(unit) ? " " : " ?"})${own}(?= *(?:$|\\.\\.|to|[~–到至]))`;
  return text.replace(
    new RegExp(`${after}|(?<![\\d.] ?|\\p{L})(?=\\p{Sc})${own}(?= ?\\d)`, "gu"),
    "",
  );
}

/**
 * Reads 70, 60..80, >=60 and the like. Null for anything else. A range includes its ends, so < and >
 * are read only where no single value has a probability.
 */
export function readSpan(
  text: string,
  hasMasses: boolean,
  unit = "",
  locale?: string,
): Span | null {
  const typed = text.normalize("NFKC").replaceAll("−", "-").replaceAll("。", ".");
  const plain = ungrouped(withoutUnit(typed, unit), locale);
  if (/\d\s+[\d.]\d|\d\s+\d|\.\.\./.test(plain)) return null;
  const tight = plain.replace(/\s/g, "");
  if (!tight) return NOTHING;
  const [, sign = "=", only] = ONE.exec(tight) ?? [];
  const ends = (only ? [only, only] : TWO.exec(tight)?.slice(1))?.map(Number);
  if (!ends?.every(Number.isFinite) || ends[0] > ends[1]) return null;
  if (hasMasses && (sign === "<" || sign === ">")) return null;
  return { low: /[<≤]/.test(sign) ? null : ends[0], high: /[>≥]/.test(sign) ? null : ends[1] };
}

/** The text that `readSpan` reads back. */
export function spanText({ low, high }: Span): string {
  if (low === high) return String(low ?? "");
  if (low === null) return `≤ ${high}`;
  return high === null ? `≥ ${low}` : `${low} .. ${high}`;
}
