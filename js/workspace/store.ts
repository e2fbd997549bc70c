/** A workspace in the page: the kernel's channels, decoded, with any drag laid over them. */

import { computed, type ReadonlySignal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { BINNED_FLOOR, ROUGH_FLOOR } from "../generated/constants";
import type { SentFinding, WorkspaceProtocol, WorkspaceQuestions } from "../generated/protocol";
import { type Bridge, floatsOf } from "../shared/bridge";
import { type Answer, useAnswerFrom } from "../shared/latest";
import type { ArgumentsOf, ReplyOf } from "../shared/protocol";
import { Dragging, LAYOUT } from "./dragging";
import { decodeGraph, type GraphNode } from "./graph";
import { decodeTimeline } from "./time/steps";

export function createStore(bridge: Bridge<WorkspaceProtocol>) {
  const sentGraph = bridge.channel("graph");
  const tables = bridge.channel("tables");
  const answers = bridge.channel("answers");
  const places = bridge.channel("places");
  const timeline = bridge.channel("timeline");
  const graph = computed(() => decodeGraph(sentGraph.value));
  const dragging = new Dragging(bridge, answers, () => graph.peek());
  // Wait for the pointer or focus, since an exported page has no kernel to ask.
  bridge.whenApproached(() => dragging.keepAhead(() => graph.peek().nodes));
  // Some hosts deliver channels one at a time; numbers are shown only on their own graph.
  const inStep = computed(
    () =>
      answers.value.shape === graph.value.shape && answers.value.numbers === tables.value.numbers,
  );
  const confirmed = computed(() => {
    const { posteriors } = answers.value;
    return inStep.value && posteriors ? floatsOf(posteriors) : null;
  });
  const latest = computed(() => (inStep.value ? (dragging.tried.value ?? answers.value) : null));
  const isTableDragged = computed(() => {
    const setting = dragging.setting.value;
    return setting !== null && setting.control.node === undefined;
  });
  const isChanging = computed(
    () =>
      dragging.setting.value !== null || bridge.pending.value.some(({ about }) => about !== LAYOUT),
  );
  const errors = computed(() => new Map(dragging.slid.value ? [] : latest.value?.errors));
  const isApproximate = computed(() => answers.value.method !== null);
  return {
    bridge,
    graph,
    answers,
    tables,
    dragging,
    confirmed,
    /** Whether the kernel's answers lag behind what the user has done. */
    isChanging,
    places,
    /** Null unless the model is a dynamic network. */
    timeline: computed(() => timeline.value && decodeTimeline(timeline.value)),
    /** Changes with the nodes' roles, and not when a card moves. */
    rolesKey: computed(() => JSON.stringify(places.value.roles)),
    storage: bridge.channel("storage"),
    /** The posteriors to draw, or null where there are none. */
    shown: computed(() => {
      const preview = dragging.preview.value;
      if (preview !== undefined) return preview;
      const tried = dragging.tried.value;
      return tried ? tried.posteriors && floatsOf(tried.posteriors) : confirmed.value;
    }),
    /** The answers to draw that are not probabilities, by node. */
    others: computed(() => new Map(dragging.slid.value?.others ?? latest.value?.others)),
    /** The error of each answer that was found over bins. */
    errors,
    /** The least probability of a node whose digits are known. It is 0 for an exact answer. */
    floorOf: (name: string) =>
      isApproximate.value ? ROUGH_FLOOR : errors.value.has(name) ? BINNED_FLOOR : 0,
    /** Each number's axis. A drag does not change it. */
    axes: computed(() => new Map(inStep.value ? answers.value.axes : [])),
    priorDensities: computed(
      () => new Map(inStep.value && !isTableDragged.value ? tables.value.priorDensities : []),
    ),
    /** The nodes that have an equation, each with its unit. */
    equations: computed(() => new Map(tables.value.equations)),
    /** The graph shown is a dynamic network's steps, which take findings but no other edit. */
    isUnrolled: computed(() => !!answers.value.time?.unrolled),
    hasNumbers: computed(() => graph.value.types.some(([, type]) => type === "density")),
    expectedUtility: computed(() => latest.value?.expectedUtility ?? null),
    /** Whether `shown` may no longer be true, for longer than an ordinary round trip. */
    isStale: computed(() => {
      const kernel = bridge.kernel.value;
      const lags = isChanging.value && dragging.preview.value === undefined;
      const isBehind = dragging.isHeld.value && !dragging.isKeepingUp.value;
      return kernel === "dead" || (lags && (kernel !== "ready" || isBehind));
    }),
    priors: computed(() => {
      const { priors } = tables.value;
      return inStep.value && priors && !isTableDragged.value ? floatsOf(priors) : null;
    }),
    findings: computed(
      () => new Map(answers.value.findings.map((finding) => [finding.name, finding])),
    ) as ReadonlySignal<Map<string, SentFinding>>,
    isApproximate,
  };
}

export type Store = ReturnType<typeof createStore>;

export const StoreContext = createContext<Store | null>(null);

export function useStore(): Store {
  return useContext(StoreContext) as Store;
}

export type Question = keyof WorkspaceQuestions;
export type ArgumentsFor<Q extends Question> = ArgumentsOf<WorkspaceQuestions[Q]>;
export type ReplyTo<Q extends Question> = ReplyOf<WorkspaceQuestions[Q]>;

/** The kernel's answer, asked for again whenever the arguments or `version` change. */
export function useAnswer<Q extends Question, V = unknown>(
  question: Q,
  args: ArgumentsFor<Q> | null,
  version?: V,
): Answer<ReplyTo<Q>, V> {
  return useAnswerFrom(useStore().bridge, question, args, version);
}

/** The answer to a question about the workspace, kept up to date. Null arguments ask nothing. */
export function useQuestion<Q extends Question>(
  question: Q,
  args: ArgumentsFor<Q> | null,
): Answer<ReplyTo<Q>> {
  const store = useStore();
  const { numbers, findings, method } = store.answers.value;
  const answer = useAnswer(question, args, [numbers, findings, method, store.rolesKey.value]);
  return { ...answer, stale: answer.stale || store.isChanging.value };
}

/** Null where there are no numbers, or this node's were refused. */
export function sliceOf(flat: Float64Array | null, node: GraphNode): number[] | null {
  const own = flat?.subarray(node.offset, node.offset + node.states.length);
  return own && !Number.isNaN(own[0]) ? Array.from(own) : null;
}
