/**
 * A lane for each state and a column for each step. A cell shows a probability, and a click observes
 * it. Only the cells in view are in the page.
 */
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clamp, percentOf } from "../../shared/format";
import { t } from "../../shared/messages";
import { track } from "../../shared/pointer";
import { useStore } from "../store";
import {
  GAP,
  type NodeSteps,
  type Steps,
  showStep,
  stateColour,
  stepTitle,
  wantedStep,
} from "./steps";

const [LABELS, RULER, LANE] = [168, 22, 20];
const [LEAST_COLUMN, MOST_COLUMN, COLUMN_WITH_TEXT] = [24, 96, 46];
const MOST_HEIGHT = RULER + 9.5 * LANE;
const PAGE = 10;

interface Lane {
  node: NodeSteps;
  state: number;
}

interface LanesProps {
  timeline: Steps;
  impossible: number | null;
  paste(text: string): void;
}

export function Lanes({ timeline, impossible, paste }: LanesProps) {
  const store = useStore();
  const { bridge } = store;
  const { steps, seen, nodes, labels } = timeline;
  const rulers = labels ? 2 * RULER : RULER;
  const lanes = useMemo(
    () => nodes.flatMap((node) => node.states.map((_, state): Lane => ({ node, state }))),
    [nodes],
  );
  const [box, id] = [useRef<HTMLDivElement>(null), useId()];
  const [view, setView] = useState({ left: 0, top: 0, width: 0 });
  const [picked, pick] = useState(0);
  /** The steps of one lane that a drag has passed over. */
  const [run, setRun] = useState<[number, number] | null>(null);
  const [step, row] = [wantedStep(store), Math.min(picked, lanes.length - 1)];
  const column = clamp(Math.floor((view.width - LABELS) / steps), LEAST_COLUMN, MOST_COLUMN);

  const measure = () => {
    const { scrollLeft = 0, scrollTop = 0, clientWidth = 0 } = box.current ?? {};
    setView({ left: scrollLeft, top: scrollTop, width: clientWidth });
  };
  useLayoutEffect(() => {
    const watcher = new ResizeObserver(measure);
    watcher.observe(box.current as Element);
    return () => watcher.disconnect();
  }, []);
  useLayoutEffect(() => {
    const own = box.current as HTMLElement;
    const [x, y, before] = [step * column, row * LANE, own.scrollLeft];
    own.scrollLeft = clamp(own.scrollLeft, x + column + LABELS - own.clientWidth, x);
    // After a jump, what lies on either side of the step is of interest too.
    if (Math.abs(own.scrollLeft - before) > 2 * column)
      own.scrollLeft = x - (own.clientWidth - LABELS) / 2;
    own.scrollTop = clamp(own.scrollTop, y + LANE + rulers - own.clientHeight, y);
    measure();
  }, [step, row, column, rulers]);

  /** A key may follow a click before the kernel has answered it. */
  function isObserved({ node, state }: Lane, at: number): boolean {
    const asked = bridge.pending
      .peek()
      .findLast(
        ({ operation, arguments: { name, last } }) =>
          operation === "observe_steps" && name === node.name && last === at,
      );
    return asked ? asked.arguments.state === node.states[state] : node.code(at) === state;
  }
  const observe = ({ node }: Lane, state: number | null, first: number, last = first) => {
    const label = state === null ? null : node.states[state];
    bridge.edit("observe_steps", { name: node.name, first, last, state: label }, "step");
  };
  const toggle = (lane: Lane, first: number, last = first) =>
    observe(lane, isObserved(lane, first) ? null : lane.state, first, last);

  function onPointerDown(start: PointerEvent, at: number, first: number) {
    const stepAt = ({ clientX }: PointerEvent) => {
      const own = box.current as HTMLElement;
      const x = clientX - own.getBoundingClientRect().left + own.scrollLeft - LABELS;
      return clamp(Math.floor(x / column), 0, steps - 1);
    };
    const finish = (last: number) => {
      setRun(null);
      pick(at);
      toggle(lanes[at], first, last);
    };
    track(start, {
      click: () => finish(first),
      move(event) {
        pick(at);
        setRun([Math.min(first, stepAt(event)), Math.max(first, stepAt(event))]);
      },
      drop: (event) => finish(stepAt(event)),
      cancel: () => setRun(null),
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [{ key }, lane, now] = [event, lanes[row], wantedStep(store)];
    const by = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageUp: -PAGE,
      PageDown: PAGE,
      Home: -steps,
      End: steps,
    }[key];
    const down = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (by) showStep(store, now + by);
    else if (down) pick(clamp(row + down, 0, lanes.length - 1));
    else if (key === " " || key === "Enter") toggle(lane, now);
    else if (key === "Delete" || key === "Backspace") observe(lane, null, now);
    else if (/^[1-9]$/.test(key) && Number(key) <= lane.node.states.length) {
      observe(lane, Number(key) - 1, now);
      showStep(store, now + 1);
    } else return;
    event.preventDefault();
  }

  const shown = within(view.left, view.width - LABELS, column, steps);
  const place = (at: number) => `left:${LABELS + at * column}px`;
  const marks = (at: number) => ({
    "data-step": at,
    "data-chosen": at === step || undefined,
    "data-forecast": (seen > 0 && at >= seen) || undefined,
    "data-impossible": at === impossible || undefined,
  });
  const isCrowded = 9 * String(shown.at(-1)).length > column;
  const isLabelled = (at: number) =>
    !isCrowded || at === step || (at % 5 === 0 && Math.abs(at - step) > 1);

  function cell(lane: Lane, at: number, now: number) {
    const { node, state } = lane;
    const [code, value] = [node.code(now), node.belief(now, state)];
    const all = node.states.map((_, each) => node.belief(now, each) ?? 0);
    const text = value === undefined ? "–" : percentOf(all, state);
    const finding =
      code === state ? "observed" : code >= node.states.length ? "likelihood" : undefined;
    const isActive = at === row && now === step;
    const fields = { name: node.name, state: node.states[state], step: now, probability: text };
    return (
      // biome-ignore lint/a11y/useFocusableInteractive: the grid has the focus, and points here
      <div
        key={now}
        id={isActive ? id : undefined}
        role="gridcell"
        title={t("{name} = {state} at step {step}: {probability}", fields)}
        aria-selected={finding === "observed"}
        style={`${place(now)};--pgmw-share:${100 * (value ?? 0)}%`}
        {...marks(now)}
        data-value={value}
        data-finding={finding}
        data-given={code !== GAP || undefined}
        data-active={isActive || (at === row && run && run[0] <= now && now <= run[1]) || undefined}
        onPointerDown={(event) => onPointerDown(event, at, now)}
      >
        {finding === "observed" ? "✓" : column >= COLUMN_WITH_TEXT && text}
      </div>
    );
  }

  return (
    <>
      <div
        ref={box}
        class="pgmw-lanes"
        role="grid"
        tabIndex={0}
        aria-label={t("Findings at each step")}
        aria-activedescendant={id}
        style={`max-height:${MOST_HEIGHT}px;--pgmw-column:${column}px;--pgmw-labels:${LABELS}px;--pgmw-lane:${LANE}px`}
        onScroll={measure}
        onKeyDown={onKeyDown}
        onPaste={(event) => {
          event.preventDefault();
          paste(event.clipboardData?.getData("text/plain") ?? "");
        }}
      >
        <div style={`width:${LABELS + steps * column}px;height:${rulers + lanes.length * LANE}px`}>
          {labels && (
            <div class="pgmw-ruler pgmw-step-labels" style={`height:${RULER}px`}>
              <div class="pgmw-lane-label">
                <b class="pgmw-ellipsis">{labels[0]}</b>
              </div>
              {shown.map(
                (at) =>
                  (at - step) % labelEvery(labels[1], column) === 0 && (
                    <div key={at} style={place(at)} {...marks(at)}>
                      {at * column >= view.left - 2 && labels[1][at]}
                    </div>
                  ),
              )}
            </div>
          )}
          <div class="pgmw-ruler" style={`height:${RULER}px;top:${rulers - RULER}px`}>
            <div class="pgmw-lane-label pgmw-hint">
              {seen > 0 && seen < steps && t("Forecast from step {step}", { step: seen })}
            </div>
            {shown.map((at) => (
              <div
                key={at}
                style={place(at)}
                {...marks(at)}
                title={stepTitle(timeline, at)}
                onPointerDown={() => showStep(store, at)}
              >
                {at * column >= view.left - 2 && isLabelled(at) && at}
              </div>
            ))}
          </div>
          {within(view.top, MOST_HEIGHT, LANE, lanes.length).map((at, order) => {
            const { node, state } = lanes[at];
            return (
              // biome-ignore lint/a11y/useFocusableInteractive: the grid has the focus
              <div
                key={at}
                class="pgmw-lane"
                role="row"
                data-of={node.name}
                data-conflict={store.answers.value.conflict.includes(node.name) || undefined}
                data-lane={node.states[state]}
                data-first={state === 0 || undefined}
                style={`top:${rulers + at * LANE}px;--pgmw-state:${stateColour(state)}`}
              >
                <div
                  class="pgmw-lane-label"
                  title={t("{name}: {state}", { name: node.name, state: node.states[state] })}
                >
                  <b class="pgmw-ellipsis pgmw-grow">{(state === 0 || order === 0) && node.name}</b>
                  {node.isStatic && state === 0 && <span class="pgmw-hint">{t("static")}</span>}
                  <span class="pgmw-ellipsis">{node.states[state]}</span>
                  <i class="pgmw-swatch" />
                </div>
                {shown.map((now) => cell(lanes[at], at, now))}
              </div>
            );
          })}
        </div>
      </div>
      <div class="pgmw-hint pgmw-ellipsis pgmw-lanes-keys">
        {t(
          "Click or drag to observe. Arrows move, Space observes, 1–9 observe and go on, and Ctrl+V pastes a table.",
        )}
      </div>
    </>
  );
}

/** How many columns the longest label takes. That is the first or the last. */
function labelEvery(labels: string[], column: number): number {
  return Math.ceil((7 * Math.max(labels[0].length, labels[labels.length - 1].length) + 8) / column);
}

/** The items of one size that lie in a stretch, of `count` in all. */
function within(start: number, length: number, size: number, count: number): number[] {
  const [first, end] = [
    Math.floor(start / size),
    Math.min(count, Math.ceil((start + length) / size)),
  ];
  return Array.from({ length: end - first }, (_, at) => first + at);
}
