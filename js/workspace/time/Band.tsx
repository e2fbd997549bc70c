/** A node's belief at every step, as a stacked band. Its twin for pictures is in drawing/time.py. */
import { useMemo } from "preact/hooks";
import { BAND_COLUMNS, FORECAST_STRENGTH } from "../../generated/constants";
import { t } from "../../shared/messages";
import { useStore } from "../store";
import { GAP, type NodeSteps, type Steps, scrub, stateColour } from "./steps";
import "./band.css";

export function Band({ name }: { name: string }) {
  const store = useStore();
  const [timeline, step] = [store.timeline.value, store.answers.value.time?.step ?? 0];
  const node = timeline?.nodes.find((each) => each.name === name);
  const paths = useMemo(() => timeline && node && pathsOf(timeline, node), [node]);
  if (!timeline || !paths) return <div class="pgmw-band" />;
  const { steps, seen } = timeline;
  return (
    <div
      class="pgmw-band"
      title={t("Steps 0 to {last}. Click or drag to choose one.", { last: steps - 1 })}
      onPointerDown={(event) => scrub(store, event)}
    >
      <svg viewBox={`0 0 ${steps} 1`} preserveAspectRatio="none" aria-hidden="true">
        {paths.areas
          .map((d, state) => <path key={state} d={d} fill={stateColour(state)} />)
          .reverse()}
        {seen > 0 && (
          <rect x={seen} width={steps - seen} height={1} opacity={1 - FORECAST_STRENGTH} />
        )}
        <path class="pgmw-band-findings" d={paths.findings} />
        <path class="pgmw-band-step" d={`M${step + 0.5} -.06V1.14`} />
      </svg>
    </div>
  );
}

/** Each state's area reaches from the top down to its share, and covers those after it. */
function pathsOf({ steps, seen, hasBeliefs }: Steps, node: NodeSteps) {
  const count = Math.min(steps, BAND_COLUMNS);
  const areas = hasBeliefs ? node.states.map(() => "M0 0") : [];
  for (let column = 0; column < count; column++) {
    const [first, end] = [column, column + 1].map((at) => Math.floor((at * steps) / count));
    let depth = 0;
    for (const state of areas.keys()) {
      for (let step = first; step < end; step++) depth += node.belief(step, state) ?? 0;
      areas[state] += `V${(depth / (end - first)).toFixed(3)}H${end}`;
    }
  }
  let findings = "";
  for (let step = 0; step < seen; step++)
    if (node.code(step) !== GAP) findings += `M${step} 1.08h1`;
  return { areas: areas.map((area) => `${area}V0z`), findings };
}
