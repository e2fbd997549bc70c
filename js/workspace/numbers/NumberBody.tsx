/**
 * A number's card. A click or a drag on the plot sets a value, and the two grips at the ends of the
 * axis set a range. Either can also be typed.
 */
import { useComputed } from "@preact/signals";
import { useRef, useState } from "preact/hooks";
import type { Density, NumberAxis } from "../../generated/protocol";
import { Button } from "../../shared/controls";
import { clamp } from "../../shared/format";
import { t } from "../../shared/messages";
import { fractionOf, track } from "../../shared/pointer";
import type { Span } from "../dragging";
import { type BodyProps, focusNeighbour } from "../StateBars";
import { useStore } from "../store";
import { commitNumber, NOTHING, numberControl, numberSetting, spanText, valueIn } from "./findings";
import { NumberField } from "./NumberField";
import { along, centreOf, fitting, Interval, Plot, Reading, readingsOf } from "./Plot";

type Part = "low" | "value" | "high";

/** A point mass this near to the pointer, in percent of the axis, is taken to be meant. */
const SNAP = 2;

/** The nearest round value, or a point mass if there is one near or there is nothing else. */
function rounded(axis: NumberAxis, value: number, prior?: Density, reach = SNAP): number {
  const gap = (at: number) => Math.abs(along(axis, at) - along(axis, value));
  const [nearest] = (prior?.stems ?? []).map(([at]) => at).sort((a, b) => gap(a) - gap(b));
  if (nearest !== undefined && (!prior?.heights.length || gap(nearest) < reach)) return nearest;
  return Number((Math.round(value / axis.step) * axis.step).toPrecision(14));
}

/** The finding with one part moved. An end that is taken to the edge of the axis is open. */
function moved(span: Span, part: Part, to: number | null): Span {
  if (part === "value") return { low: to, high: to };
  const { low, high } = valueIn(span) === null ? span : NOTHING;
  if (part === "low") return { low: to === null ? to : Math.min(to, high ?? to), high };
  return { low, high: to === null ? to : Math.max(to, low ?? to) };
}

export function NumberBody({ node: { name }, byForce = false, tabbable }: BodyProps) {
  const store = useStore();
  const { dragging } = store;
  const plot = useRef<HTMLDivElement>(null);
  const [isTyping, setTyping] = useState(false);
  const setting = useComputed(() => {
    const now = dragging.setting.value;
    return now?.control.node === name ? now : null;
  }).value;
  const sent = store.findings.value.get(name);
  const finding = sent && "low" in sent ? sent : undefined;
  const span = setting?.span ?? finding ?? NOTHING;
  const among = setting ? [] : (finding?.among ?? []);
  const isForced = setting
    ? "force" in setting.control.arguments && setting.control.arguments.force
    : finding?.kind === "do";
  const value = valueIn(span);
  const isSet = span.low !== null || span.high !== null;
  const answer = store.others.value.get(name);
  const density = answer?.type === "density" ? answer : undefined;
  const [axis, prior] = [store.axes.value.get(name), store.priorDensities.value.get(name)];
  const unit = store.equations.value.get(name);
  const sign = store.errors.value.has(name) ? "≈" : "";
  const [mean, interval] = density ? readingsOf(density, sign) : ["–", "–"];
  const forces = (event: { altKey: boolean }) => byForce || event.altKey || isForced;
  const commit = (to: Span, force = false) => commitNumber(store, name, to, force);
  const approach = (event: { altKey: boolean }) =>
    dragging.approach(numberControl(name, forces(event)));

  function onPointerDown(event: PointerEvent, part: Part) {
    if (!axis || !plot.current) return;
    const [box, force] = [plot.current.getBoundingClientRect(), part === "value" && forces(event)];
    const at = (now: PointerEvent) =>
      rounded(axis, axis.low + fractionOf(box, now) * (axis.high - axis.low), prior);
    const spanAt = (now: PointerEvent): Span => {
      if (part !== "value") {
        const isOpen = fractionOf(box, now) === Number(part === "high");
        return moved(span, part, isOpen ? null : at(now));
      }
      const ends = [at(event.shiftKey ? event : now), at(now)];
      return { low: Math.min(...ends), high: Math.max(...ends) };
    };
    const isOnMark = value !== null && Math.abs(along(axis, value) - along(axis, at(event))) < SNAP;
    track(event, {
      click: () =>
        part === "value" && commit(isOnMark && force === isForced ? NOTHING : spanAt(event), force),
      move: (now) => dragging.show(numberSetting(name, spanAt(now), force)),
      drop: (now) => commit(spanAt(now), force),
      cancel: () => dragging.show(null),
    });
  }

  function onKeyDown(event: KeyboardEvent, part: Part) {
    if (!axis || event.ctrlKey || event.metaKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const own = part === "value" ? value : value === null ? span[part] : null;
    const now = own ?? (part === "value" ? (density ?? prior)?.mean : axis[part]) ?? axis.low;
    const force = part === "value" && forces(event);
    if (direction) {
      const masses = prior?.heights.length ? [] : (prior?.stems ?? []).map(([at]) => at);
      const beyond = masses.filter((at) => direction * (at - now) > 0);
      const stepped = now + direction * axis.step * (event.shiftKey ? 1 : 5);
      const to = masses.length
        ? (beyond.at(direction > 0 ? 0 : -1) ?? own)
        : rounded(axis, clamp(stepped, axis.low, axis.high), prior, 0);
      commit(moved(span, part, to), force);
    } else if (event.key === " ") {
      commit(moved(span, part, own === null ? rounded(axis, now, prior) : null), force);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      if (isSet) commit(NOTHING);
    } else if (event.key === "Enter") setTyping(true);
    else if (!focusNeighbour(event, tabbable)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  const slider = (part: Part, label: string, now: number | null | undefined, left?: number) => (
    <div
      class={part === "value" ? "pgmw-value-track" : "pgmw-grip"}
      role="slider"
      tabIndex={tabbable ? 0 : -1}
      style={left === undefined ? undefined : `left:${left}%`}
      data-part={part}
      data-set={(part !== "value" && now !== null) || undefined}
      title={
        part === "value"
          ? t("Click or drag to set a value (Alt: do). Shift+drag sets a range.")
          : t("Drag inward to set a range")
      }
      aria-label={label}
      aria-valuemin={axis?.low}
      aria-valuemax={axis?.high}
      aria-valuenow={now ?? undefined}
      aria-valuetext={
        part === "value" && value === null
          ? density?.mean === null
            ? t("Median {median}, 90% interval {interval}", { median: mean, interval })
            : t("Mean {mean}, 90% interval {interval}", { mean, interval })
          : String(now ?? t("no limit"))
      }
      onPointerDown={(event) => onPointerDown(event, part)}
      onKeyDown={(event) => onKeyDown(event, part)}
    />
  );
  const range = value === null ? span : NOTHING;
  const [left, right] = axis
    ? [along(axis, range.low ?? axis.low), along(axis, range.high ?? axis.high)]
    : [0, 100];
  const focusPlot = () =>
    plot.current?.querySelector<HTMLElement>("[data-part=value]")?.focus({ preventScroll: true });
  return (
    <div
      class="pgmw-number"
      data-tone={isSet ? (isForced ? "action" : "evidence") : "accent"}
      data-mean={value ?? density?.mean}
      data-low={density?.low}
      data-high={density?.high}
      onPointerEnter={approach}
      onPointerLeave={() => dragging.approach(null)}
      onFocusIn={() => approach({ altKey: false })}
    >
      {isTyping ? (
        <div class="pgmw-row pgmw-number-entry">
          <NumberField
            focus
            name={name}
            force={byForce}
            onDone={(how) => {
              setTyping(false);
              if (how !== "blur") focusPlot();
            }}
          />
        </div>
      ) : (
        <>
          <Reading label={value === null ? centreOf(density) : t("value")}>
            <button
              type="button"
              class="pgmw-figure pgmw-ellipsis"
              data-stated={value !== null || undefined}
              tabIndex={-1}
              title={t("Type a value or a range for {name}", { name })}
              onClick={() => setTyping(true)}
            >
              <b style={fitting(`${value ?? mean}  `, 13)}>{value ?? mean}</b>{" "}
              {(value !== null || density) && unit}
            </button>
          </Reading>
          {value === null ? (
            <Interval text={interval} />
          ) : (
            <Reading label="">
              <Button
                icon="close"
                label={t("Retract the value of {name}", { name })}
                onClick={() => commit(NOTHING)}
              >
                {t("retract")}
              </Button>
            </Reading>
          )}
        </>
      )}
      {!axis && answer?.type === "refused" && (
        <div class="pgmw-refusal" title={answer.reason}>
          {answer.reason}
        </div>
      )}
      {axis && (
        <div ref={plot} class="pgmw-plot">
          {isSet && value === null && !among.length && (
            <i class="pgmw-span" style={`left:${left}%;right:${100 - right}%`} />
          )}
          <Plot axis={axis} density={value === null ? density : undefined} prior={prior} />
          {(value === null ? among : [value]).map((at) => (
            <i key={at} class="pgmw-pin" style={`left:${along(axis, at)}%`} />
          ))}
          {slider("low", t("Least value of {name}", { name }), range.low, left)}
          {slider("value", t("Value of {name}", { name }), value ?? density?.mean)}
          {slider("high", t("Greatest value of {name}", { name }), range.high, right)}
          {setting && isSet && value === null && (
            <span class="pgmw-span-text">{spanText(span)}</span>
          )}
        </div>
      )}
    </div>
  );
}
