/** The variables that a panel is about, remembered under a key. */
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { GraphNode } from "../../../workspace/graph";
import { followName, followNames, useRemembered } from "../../../workspace/memory";
import { sliceOf, useStore } from "../../../workspace/store";
import type { EditorState } from "../../state";

/** The chosen variables that the network has. `suggest` is asked when nothing was ever chosen. */
export function useNames(
  key: string,
  suggest: () => string[] = () => [],
): [string[], (names: string[]) => void] {
  const { byName } = useStore().graph.value;
  const [chosen, choose] = useRemembered<string[] | null>(key, null, followNames);
  const names = chosen ?? suggest();
  useLayoutEffect(() => void (chosen === null && names.length && choose(names)), [chosen]);
  return [names.filter((name) => byName.has(name)), choose];
}

/** The variables, but for the hidden parents that are drawn as edges with two heads. */
export function cardNames({ store }: Pick<EditorState, "store">): string[] {
  const arcs = new Set(store.places.value.bidirected.map(([name]) => name));
  return store.graph.value.names.filter((name) => !arcs.has(name));
}

export interface Choice {
  node: GraphNode;
  setName(name: string): void;
  /** What was chosen, where it has been deleted and something else stands in for it. */
  lost?: string;
}

export function useNode(key: string, suggest: () => string): Choice {
  const { byName } = useStore().graph.value;
  const [chosen, setName] = useRemembered<string | null>(key, null, followName);
  const name = useMemo(
    () => (chosen !== null && byName.has(chosen) ? chosen : suggest()),
    [chosen, byName],
  );
  // Held from the start, so that later findings cannot move the suggestion.
  useLayoutEffect(() => void (chosen === null && setName(name)), [chosen]);
  const lost = chosen !== null && chosen !== name ? chosen : undefined;
  return { node: byName.get(name) as GraphNode, setName, lost };
}

export interface Event extends Choice {
  state: string;
  setState(state: string): void;
}

/** One state of one variable: to begin with the first of two, or the likeliest of more. */
export function useEvent(key: string, suggest: () => string): Event {
  const choice = useNode(key, suggest);
  const { node } = choice;
  const { confirmed } = useStore();
  const [chosen, choose] = useRemembered<[name: string, state: string] | null>(
    `${key}_state`,
    null,
    ([name, state], renamed) => [renamed.node(name), renamed.state(name, state)],
  );
  const wanted = chosen?.[0] === node.name ? chosen[1] : undefined;
  const state = useMemo(() => {
    if (wanted !== undefined && node.states.includes(wanted)) return wanted;
    const chances = sliceOf(confirmed.peek(), node);
    return node.states[chances && chances.length > 2 ? chances.indexOf(Math.max(...chances)) : 0];
  }, [wanted, node]);
  const setState = (next: string) => {
    choice.setName(node.name);
    choose([node.name, next]);
  };
  useLayoutEffect(() => {
    if (wanted === undefined && !choice.lost) choose([node.name, state]);
  }, [wanted, node.name, choice.lost]);
  const isGone = wanted !== undefined && wanted !== state;
  return {
    ...choice,
    state,
    setState,
    lost: choice.lost ?? (isGone ? `${node.name} = ${wanted}` : undefined),
  };
}

/** The selection, the source, or else the open variable that the evidence has moved most. */
export function ofInterest({ store, current }: EditorState): string {
  const { nodes } = store.graph.peek();
  const open = nodes.filter(({ name }) => !store.findings.peek().has(name));
  const named = [current.peek()?.name, store.answers.peek().source].find((name) =>
    open.some((node) => node.name === name),
  );
  const shift = (node: GraphNode) => {
    const prior = sliceOf(store.priors.peek(), node);
    const now = sliceOf(store.confirmed.peek(), node);
    return prior && now ? Math.max(...now.map((p, at) => Math.abs(p - prior[at]))) : 0;
  };
  const last = open.at(-1) ?? nodes[0];
  return named ?? open.reduce((a, b) => (shift(b) > shift(a) + 1e-9 ? b : a), last).name;
}
