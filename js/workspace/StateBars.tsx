/** A node's states as bars: click one to observe it, drag it to set soft evidence. */

import { useComputed } from "@preact/signals";
import { MOST_TALL_ROWS } from "../generated/constants";
import type { SentFinding } from "../generated/protocol";
import { clamp, decimal, hedged, percent, percentOf, sum } from "../shared/format";
import { Icon } from "../shared/icons";
import { enumerated, t, tLater } from "../shared/messages";
import { fractionOf, track } from "../shared/pointer";
import { nodeControl } from "./dragging";
import { aimAt, aimedValues, commitSetting, toggleState } from "./findings";
import type { GraphNode } from "./graph";
import { sliceOf, useStore } from "./store";
import { stateColour } from "./time/steps";
import "../generated/sizes.css";
import "./bars.css";

const ROLES = {
  ruled_out: tLater("ruled out"),
  do: tLater("set by do"),
  observed: tLater("observed"),
};

export interface BodyProps {
  node: GraphNode;
  /** Whether the bars follow a drag on every frame. Those off screen wait for the kernel. */
  live?: boolean;
  /** The states to draw, where not all; the rest share one row. */
  only?: number[];
  onShowAll?(): void;
  /** A click intervenes on the state (`do`) instead of observing it. */
  byForce?: boolean;
  /** A state to point out, as part of an explanation. */
  marked?: string;
  /** On the canvas, arrow keys lead to the bars; elsewhere Tab does. */
  tabbable?: boolean;
}

export function StateBars({ node, live = true, only, byForce = false, ...props }: BodyProps) {
  const store = useStore();
  const { dragging } = store;
  // The dragged bar follows the pointer even before a basis arrives and `shown` starts to change.
  const aimed = useComputed(() => aimedValues(store, node.name)).value;
  const flat = (live ? store.shown : store.confirmed).value;
  const values = flat && (aimed ?? sliceOf(flat, node));
  const priors = sliceOf(store.priors.value, node);
  const finding = store.findings.value.get(node.name);
  const floor = useComputed(() => store.floorOf(node.name)).value;
  const sign = floor ? "≈" : "";
  const control = nodeControl(node.name);
  const canDrag = node.states.length > 1;

  function onPointerDown(event: PointerEvent, at: number) {
    const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
    const aim = aimAt(store, node, at);
    track(event, {
      click: () => toggleState(store, node, node.states[at], byForce || event.altKey),
      move: (now) => canDrag && dragging.show(aim(fractionOf(box, now))),
      drop: (now) => canDrag && commitSetting(store, aim(fractionOf(box, now))),
      cancel: () => dragging.show(null),
    });
  }

  function onKeyDown(event: KeyboardEvent, at: number) {
    const step = (event.shiftKey ? 0.01 : 0.05) * (event.key === "ArrowLeft" ? -1 : 1);
    const now = values?.[at] ?? 0.5;
    const nudged = clamp(Math.round(100 * (now + step)) / 100, 0, 1);
    const to = { ArrowLeft: nudged, ArrowRight: nudged, Home: 0, End: 1 }[event.key];
    if (event.key === "Enter" || event.key === " ") {
      toggleState(store, node, node.states[at], byForce || event.altKey);
    } else if (to !== undefined) {
      if (canDrag) commitSetting(store, aimAt(store, node, at)(to));
    } else if (!focusNeighbour(event, props.tabbable)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  const rest = only && values && sum(values.filter((_, at) => !only.includes(at)));
  return (
    <div
      class="pgmw-bars"
      data-tone={finding && (finding.kind === "do" ? "action" : "evidence")}
      data-approximate={sign !== "" || undefined}
      data-dense={node.states.length > MOST_TALL_ROWS || undefined}
      onPointerEnter={() => dragging.approach(control)}
      onPointerLeave={() => dragging.approach(null)}
      onFocusIn={() => dragging.approach(control)}
    >
      {(only ?? [...node.states.keys()]).map((at) => {
        const [state, value, prior] = [node.states[at], values?.[at], priors?.[at]];
        const text = values ? hedged(percentOf(values, at, floor), floor) : "–";
        const role = roleOf(finding, state, at);
        return (
          <div
            key={state}
            class="pgmw-bar"
            role="slider"
            tabIndex={props.tabbable ? 0 : -1}
            style={fillStyle(value, prior)}
            data-state={state}
            data-long={text.length > 6 + sign.length || undefined}
            data-finding={role}
            data-marked={props.marked === state || undefined}
            aria-label={t("{name}: {state}", { name: node.name, state })}
            aria-valuemin={0}
            aria-valuemax={1}
            aria-valuenow={value}
            aria-valuetext={enumerated([
              value === undefined ? t("no answer") : text,
              ...(role ? [ROLES[role]()] : []),
            ])}
            onPointerEnter={(event) => {
              event.currentTarget.title = tooltip(state, sign, value, prior);
            }}
            onPointerDown={(event) => onPointerDown(event, at)}
            onKeyDown={(event) => onKeyDown(event, at)}
          >
            {node.inTime && <i class="pgmw-swatch" style={{ background: stateColour(at) }} />}
            {role && <Icon name={role === "ruled_out" ? "ban" : "check"} />}
            <span class="pgmw-ellipsis">{state}</span>
            <span class="pgmw-value">{text}</span>
          </div>
        );
      })}
      {only && (
        <button type="button" class="pgmw-bar pgmw-rest" tabIndex={-1} onClick={props.onShowAll}>
          <span>{t("{count} more…", { count: node.states.length - only.length })}</span>
          <span class="pgmw-value">
            {typeof rest === "number" ? hedged(percent(rest, undefined, floor), floor) : "–"}
          </span>
        </button>
      )}
    </div>
  );
}

/** Moves the focus to the bar above or below, and tells whether the key asked for that. */
export function focusNeighbour(event: KeyboardEvent, mayScroll = false): boolean {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return false;
  const bar = event.currentTarget as HTMLElement;
  const next = event.key === "ArrowUp" ? bar.previousElementSibling : bar.nextElementSibling;
  (next as HTMLElement | null)?.focus({ preventScroll: !mayScroll });
  return true;
}

/** The fill and the prior's mark are backgrounds, which a browser repaints without a layout. */
export function fillStyle(value?: number, prior?: number): string {
  if (value === undefined) return "";
  const width = `${(100 * value).toFixed(2)}%`;
  const hasMoved = prior !== undefined && Math.abs(prior - value) > 0.002;
  const mark = hasMoved
    ? `;background-position:calc(${(100 * prior).toFixed(2)}% + ${(8 * prior - 4).toFixed(1)}px) 100%,0 100%,0 0`
    : "";
  return `background-size:${hasMoved ? 8 : 0}px var(--pgmw-mark),${width} 2px,${width} 100%${mark}`;
}

function roleOf(finding: SentFinding | undefined, state: string, at: number) {
  if (!finding) return undefined;
  if ("values" in finding) return finding.values[at] === 0 ? "ruled_out" : undefined;
  if (!("state" in finding) || finding.state !== state) return undefined;
  return finding.kind;
}

function tooltip(state: string, sign: string, value?: number, prior?: number): string {
  const now =
    value === undefined
      ? state
      : t("{state}: {probability}", { state, probability: sign + decimal(value) });
  const numbers =
    prior === undefined
      ? now
      : t("{posterior} (prior {prior})", { posterior: now, prior: decimal(prior) });
  return `${numbers}\n${t("Click to observe, drag for soft evidence")}`;
}
