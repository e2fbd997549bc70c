/** A number's density on its axis, and its mean and interval in words. */
import type { ComponentChildren } from "preact";
import { CURVE_CELLS, LEAST_PRIOR_CELLS, PRIOR_SCALE } from "../../generated/constants";
import type { Density, NumberAxis } from "../../generated/protocol";
import { clamp, statistic } from "../../shared/format";
import { t } from "../../shared/messages";
import "./numbers.css";

/** How far along the axis a value lies, in percent. */
export function along({ low, high }: NumberAxis, value: number): number {
  return Number(clamp((100 * (value - low)) / (high - low), 0, 100).toFixed(2));
}

/** The outline's points between two values, in a box 100 wide and 100 high. */
function outline(axis: NumberAxis, density: Density, from: number, to: number, scale: number) {
  const { start, stop, heights } = density;
  const [low, high] = [Math.max(from, axis.low), Math.min(to, axis.high)];
  if (!heights.length || low >= high) return "";
  const cell = (stop - start) / heights.length;
  const middles = heights.map((_, at) => start + (at + 0.5) * cell);
  const points = [low, ...middles.filter((x) => low < x && x < high), high].map((x) => {
    const place = clamp((x - start) / cell - 0.5, 0, heights.length - 1);
    const [left, right] = [heights[Math.floor(place)], heights[Math.ceil(place)]];
    const height = left + (right - left) * (place % 1);
    return `${along(axis, x)} ${(100 - 100 * scale * height).toFixed(1)}`;
  });
  return `M${along(axis, low)} 100L${points.join(" ")} ${along(axis, high)} 100`;
}

function stems(axis: NumberAxis, density: Density, scale: number): string {
  return density.stems
    .filter(([at]) => axis.low <= at && at <= axis.high)
    .map(([at, height]) => `M${along(axis, at)} 100v-${Math.max(3, 100 * scale * height)}`)
    .join("");
}

interface PlotProps {
  axis: NumberAxis;
  density?: Density;
  prior?: Density;
}

export function Plot({ axis, density, prior }: PlotProps) {
  const hasMoved =
    prior &&
    (LEAST_PRIOR_CELLS * (prior.stop - prior.start)) / CURVE_CELLS <= axis.high - axis.low &&
    (["mean", "low", "high"] as const).some(
      (key) =>
        !density || Math.abs(along(axis, prior[key] ?? 0) - along(axis, density[key] ?? 0)) > 0.2,
    );
  return (
    <>
      <svg class="pgmw-curve" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        {hasMoved && (
          <g data-prior>
            <path
              class="pgmw-area"
              d={outline(axis, prior, prior.start, prior.stop, PRIOR_SCALE)}
            />
            <path class="pgmw-stems" d={stems(axis, prior, PRIOR_SCALE)} />
          </g>
        )}
        {density && (
          <g data-posterior>
            <path class="pgmw-area" d={outline(axis, density, density.start, density.stop, 1)} />
            <path class="pgmw-interval" d={outline(axis, density, density.low, density.high, 1)} />
            <path class="pgmw-stems" d={stems(axis, density, 1)} />
          </g>
        )}
      </svg>
      <div class="pgmw-ticks" aria-hidden="true">
        {axis.ticks.map(([value, label]) => (
          <span key={value} style={`--at:${along(axis, value)}`}>
            <span>{label}</span>
          </span>
        ))}
        {typeof density?.mean === "number" && (
          <i class="pgmw-mean" style={`left:${along(axis, density.mean)}%`} />
        )}
      </div>
    </>
  );
}

/** The name of the first of `readingsOf`. */
export function centreOf(density?: Density): string {
  return density?.mean === null ? t("median") : t("mean");
}

/** The mean, or failing that the median, and the 90% interval, with digits that suit the spread. */
export function readingsOf(
  { mean, median, low, high }: Pick<Density, "mean" | "low" | "high"> & { median?: number },
  sign = "",
): [string, string] {
  const text = (value: number) => statistic(value, low, high);
  const centre = mean ?? median ?? null;
  return [
    centre === null ? t("unknown") : sign + text(centre),
    sign + t("{low} to {high}", { low: text(low), high: text(high) }),
  ];
}

export function Reading(props: { label: string; title?: string; children: ComponentChildren }) {
  return (
    <div class="pgmw-reading" title={props.title}>
      <span class="pgmw-reading-label">{props.label}</span>
      {props.children}
    </div>
  );
}

/** A long number is made smaller, since one that was cut short would read as another. */
export function fitting(text: string, size: number): string {
  return `white-space:nowrap;font-size:${Math.min(size, 195 / text.length).toFixed(1)}px`;
}

export function Interval({ text }: { text: string }) {
  return (
    <Reading label="90%" title={t("It lies in this interval with probability 0.9")}>
      <span class="pgmw-figure" style={fitting(text, 11)}>
        {text}
      </span>
    </Reading>
  );
}
