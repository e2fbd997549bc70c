/** Which nodes the graph separates from the source. core/graphs/separation.py explains the walk. */
import type { GraphEdge } from "../workspace/graph";
import { onlyState, type Reading } from "./evidence";

type Entry = "tail" | "head" | "collider";

export function separated(names: string[], edges: GraphEdge[], { findings, source }: Reading) {
  if (source === null) return [];
  const [observed, soft, forced] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const finding of findings) {
    if (finding.kind === "do") forced.add(finding.name);
    else if (finding.name === source) continue;
    else if ("state" in finding || onlyState(finding.values) !== undefined)
      observed.add(finding.name);
    else soft.add(finding.name);
  }
  const lists = () => new Map(names.map((name) => [name, [] as string[]]));
  const [parents, children, neighbours] = [lists(), lists(), lists()];
  for (const { from, to, directed } of edges.filter(({ to }) => !forced.has(to))) {
    (directed ? parents : neighbours).get(to)?.push(from);
    (directed ? children : neighbours).get(from)?.push(to);
  }

  const seen = { tail: new Set(observed), head: new Set<string>(), collider: new Set<string>() };
  const queue: [string, Entry][] = [];
  const enter = (nodes: string[] | undefined, by: Entry) => {
    for (const node of nodes ?? []) {
      const entry = by === "head" && observed.has(node) ? "collider" : by;
      if (!seen[entry].has(node)) queue.push([node, entry]);
      seen[entry].add(node);
    }
  };
  enter([source], "tail");
  for (const [node, entry] of queue) {
    enter(neighbours.get(node), entry);
    if (entry !== "collider") enter(children.get(node), "head");
    if (entry !== "head") enter(parents.get(node), "tail");
    else if (soft.has(node)) enter([node], "tail");
  }
  return names.filter((name) => !seen.tail.has(name) && !seen.head.has(name));
}
