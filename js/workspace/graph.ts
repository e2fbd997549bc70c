/** A workspace's graph, decoded from its channel. */

import type { AnswerType, GraphChannel, ModelKind } from "../generated/protocol";

export interface GraphNode {
  name: string;
  states: string[];
  /** The type of its answer, which decides how it is drawn. */
  type: AnswerType;
  /** Whether it has a state at each step of a dynamic network. */
  inTime: boolean;
  index: number;
  /** Where this node's states start in a flat vector of posteriors. */
  offset: number;
}

export interface GraphEdge {
  from: string;
  to: string;
  directed: boolean;
  /** How many steps back `from` is. */
  lag: number;
}

/** What an edge's child calls its parent, such as `Rain[t-1]`. */
export function parentName({ from, lag }: Pick<GraphEdge, "from" | "lag">): string {
  return lag ? `${from}[t-${lag}]` : from;
}

/** Whether its nodes have tables, and not potentials. */
export function isDirected(kind: ModelKind): boolean {
  return kind === "bayes_net" || kind === "decision_net" || kind === "dynamic_net";
}

export function edgeKey(from: string, to: string): string {
  return JSON.stringify([from, to]);
}

export function decodeGraph(sent: GraphChannel) {
  const [types, inTime] = [new Map(sent.types), new Set(sent.inTime)];
  let offset = 0;
  const nodes = sent.nodes.map(([name, states], index): GraphNode => {
    offset += states.length;
    const type = types.get(name) ?? "probabilities";
    return { name, states, type, inTime: inTime.has(name), index, offset: offset - states.length };
  });
  const names = nodes.map((node) => node.name);
  const edges = Array.from(
    { length: sent.edges.length / 2 },
    (_, at): GraphEdge => ({
      from: names[sent.edges[2 * at]],
      to: names[sent.edges[2 * at + 1]],
      directed: at < sent.arcs,
      lag: 0,
    }),
  );
  for (const [from, to, lag] of sent.lagged) edges.push({ from, to, directed: true, lag });
  return { ...sent, nodes, names, edges, byName: new Map(nodes.map((node) => [node.name, node])) };
}
