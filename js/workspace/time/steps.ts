/** A dynamic network's timeline, decoded, and the choice of the step that cards show. */
import { STATE_COLOURS } from "../../generated/constants";
import type { TimelineChannel } from "../../generated/protocol";
import { bytesOf, floatsOf } from "../../shared/bridge";
import { clamp } from "../../shared/format";
import { latestOnly } from "../../shared/latest";
import { t } from "../../shared/messages";
import { track } from "../../shared/pointer";
import type { Store } from "../store";

export const GAP = -1;

export function decodeTimeline(sent: TimelineChannel) {
  const codes = new Int32Array(bytesOf(sent.codes).buffer);
  const beliefs = sent.beliefs && floatsOf(sent.beliefs);
  const width = (beliefs?.length ?? 0) / sent.steps;
  let reached = 0;
  const nodes = sent.nodes.map(([name, states, isStatic], at) => {
    const offset = reached;
    reached += states.length;
    return {
      name,
      states,
      isStatic,
      belief: (step: number, state: number) => beliefs?.[step * width + offset + state],
      /** `GAP`, the place of the observed state, or a larger number for a likelihood. */
      code: (step: number) => codes[at * sent.steps + (isStatic ? 0 : step)],
    };
  });
  return { ...sent, nodes, hasBeliefs: !!beliefs, hasFindings: codes.some((code) => code !== GAP) };
}

export type Steps = ReturnType<typeof decodeTimeline>;
export type NodeSteps = Steps["nodes"][number];

/** A step's number, with what the table of findings called it. */
export function stepTitle(timeline: Steps | null | undefined, step: number): string {
  if (!timeline?.labels) return t("Step {first}", { first: step });
  const [column, labels] = timeline.labels;
  return t("Step {step}, {column} = {label}", { step, column, label: labels[step] });
}

export function stateColour(state: number): string {
  return STATE_COLOURS[state % STATE_COLOURS.length];
}

/** The step that was last asked for, which the kernel may not have answered yet. */
export function wantedStep({ bridge, answers }: Store): number {
  const asked = bridge.pending.value.findLast(({ about }) => about === "step")?.arguments;
  return Number(asked?.step ?? asked?.last ?? answers.value.time?.step ?? 0);
}

export async function showStep(store: Store, wanted: number): Promise<void> {
  const step = clamp(wanted, 0, (store.timeline.peek()?.steps ?? 1) - 1);
  if (step !== wantedStep(store)) await store.bridge.edit("show_step", { step }, "step");
}

/** A press on something that spans all the steps chooses one, and a drag moves through them. */
export function scrub(store: Store, start: PointerEvent): void {
  const { left, width } = (start.currentTarget as Element).getBoundingClientRect();
  const [submit, steps] = [latestOnly(), store.timeline.peek()?.steps ?? 1];
  const go = ({ clientX }: PointerEvent) =>
    submit(() => showStep(store, Math.floor((steps * (clientX - left)) / width)));
  track(start, { click: go, move: go });
}
