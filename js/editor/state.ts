/** What belongs to one view of the editor, and not to the document: selection, camera, panels. */

import { computed, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import { CARD_WIDTH } from "../generated/constants";
import type { EditorProtocol, Neighbourhood } from "../generated/protocol";
import type { Draft } from "../grid/draft";
import type { Cell } from "../grid/selection";
import type { Bridge } from "../shared/bridge";
import { clamp } from "../shared/format";
import { edgeKey, type GraphEdge, type GraphNode, parentName } from "../workspace/graph";
import { renamedBetween } from "../workspace/renames";
import type { Store } from "../workspace/store";
import { Camera } from "./canvas/camera";
import { type Box, cardHeight, type Point } from "./canvas/geometry";
import { equationDrafts } from "./equations/drafts";
import type { Overlay } from "./overlay";
import { TypeAhead } from "./type_ahead";

/** Room is left for a table below, unless the drawing could then not be read. */
function heightFor(nodes: number): number {
  const [least, most] = nodes > 30 ? [520, 620] : [360, nodes > 12 ? 560 : 420];
  return clamp(window.innerHeight - 380, least, most);
}

export function createEditor(store: Store, bridge: Bridge<EditorProtocol>) {
  const options = bridge.channel("options").peek();
  const { graph, places } = store;
  const picked = signal<readonly string[]>(options.select ? [options.select] : []);
  /** Cards being dragged, or dropped and not yet confirmed. */
  const moved = signal<ReadonlyMap<string, Point>>(new Map());
  /** Set while only one node's surroundings are shown, laid out by themselves. */
  const neighbourhood = signal<Neighbourhood | null>(null);
  const collapsed = computed(() => new Set(places.value.collapsed));
  const isPlaced = computed(() => places.value.shape === graph.value.shape);

  // After a reload the kernel may still be showing a case.
  const panel = signal(store.answers.peek().case ? "data" : options.panel);
  /** The hidden causes that are drawn as arcs. They have cards where a panel or a finding needs one. */
  const arcs = computed(() => {
    if (![null, "evidence", "data", "causes"].includes(panel.value)) return "[]";
    const { source } = store.answers.value;
    const names = places.value.bidirected.map(([name]) => name);
    return JSON.stringify(names.filter((n) => n !== source && !store.findings.value.has(n)));
  });

  const settled = computed(() => {
    const boxes = new Map<string, Box>();
    const { nodes, byName } = graph.value;
    const put = (node: GraphNode | undefined, x: number, y: number) => {
      if (!node) return;
      const height = cardHeight(node.states.length, collapsed.value.has(node.name), node.inTime);
      boxes.set(node.name, { x, y, width: CARD_WIDTH, height });
    };
    const { points } = places.value;
    if (neighbourhood.value) {
      for (const [name, x, y] of neighbourhood.value.nodes) put(byName.get(name), x, y);
    } else if (isPlaced.value) {
      for (const node of nodes) put(node, points[2 * node.index], points[2 * node.index + 1]);
      for (const name of JSON.parse(arcs.value)) boxes.delete(name);
    }
    return boxes;
  });

  const selected = computed(() => picked.value.filter((name) => graph.value.byName.has(name)));
  /** `count` is increased to move the focus to the table, and there to a cell. */
  const tableFocus = signal<{ count: number; cell?: Cell; scope?: string[] }>({ count: 0 });
  /** The node whose table is on show and up to date. */
  const readyTable = signal<string | null>(null);
  /** By node: rows typed but not applied, and locks. */
  const drafts = signal<ReadonlyMap<string, Draft>>(new Map());
  const equations = equationDrafts(bridge.token);
  const focus = signal<{ name: string; depth: number } | null>(null);

  let known = graph.peek();
  graph.subscribe((now) => {
    const [before, renamed] = [known, renamedBetween(known.renames, now.renames)];
    known = now;
    if (JSON.stringify(before.renames) === JSON.stringify(now.renames)) return;
    const { node } = renamed;
    picked.value = picked.value.map(node);
    drafts.value = new Map([...drafts.value].map(([name, draft]) => [node(name), draft]));
    equations.rename(renamed, (name) => before.byName.has(name));
    focus.value &&= { ...focus.value, name: node(focus.value.name) };
  });

  return {
    store,
    bridge,
    camera: new Camera(),
    picked,
    /** The picked nodes that exist. A name can be picked before the kernel has made its node. */
    selected,
    /** The node whose table is open. */
    current: computed(() => graph.value.byName.get(selected.value.at(-1) ?? "")),
    selectedEdge: signal<GraphEdge | null>(null),
    hovered: signal<string | null>(null),
    moved,
    collapsed,
    labels: computed(() => new Map(places.value.labels)),
    roles: computed(() => new Map(places.value.roles)),
    comments: computed(() => new Map(places.value.comments)),
    boxes: computed(() => {
      if (!moved.value.size) return settled.value;
      const boxes = new Map(settled.value);
      for (const [name, [x, y]] of moved.value) {
        const box = boxes.get(name);
        if (box) boxes.set(name, { ...box, x, y });
      }
      return boxes;
    }),
    bends: computed(() => {
      const near = neighbourhood.value;
      if (!near) return places.value.bends;
      const bends = new Map(near.edges.map(([from, to, bend]) => [edgeKey(from, to), bend]));
      return graph.value.edges.map((edge) => bends.get(edgeKey(parentName(edge), edge.to)) ?? 0);
    }),
    focus,
    neighbourhood,
    /** A card that is being named, and does not exist yet. */
    newNode: signal<{ at: Point; name: string; parent?: string } | null>(null),
    renaming: signal<string | null>(null),
    /** An edge being drawn, to the pointer or to whichever node is chosen next. */
    linking: signal<{ from: string; to?: Point; over?: string } | null>(null),
    /** New edges are lines in a chain graph, and have two heads in a Bayesian network. */
    drawsUndirected: signal(false),
    marquee: signal<Box | null>(null),
    /** A click on a state sets it by force instead of observing it. */
    byForce: signal(false),
    panel,
    overlay: signal<Overlay>({}),
    /** With an Explain panel open, `select` names that panel's subject and opens no table. */
    isDockOpen: signal(
      options.select !== null &&
        ["evidence", "data", "policy", "worth_knowing", null].includes(options.panel),
    ),
    /** Increased to scroll the dock into the window. */
    dockCalls: signal(0),
    tableFocus,
    readyTable,
    typeAhead: new TypeAhead(
      (target) =>
        tableFocus.peek().count > 0 ||
        (target.matches(".pgmw-grid-input") && readyTable.peek() === null),
    ),
    drafts,
    equationDrafts: equations,
    /** The nodes whose equations are typed but not applied. */
    unappliedEquations: computed(() =>
      [...equations.all.value.keys()].filter((name) => store.equations.value.has(name)),
    ),
    /** The nodes that have rows which are typed but do not sum to one. */
    unapplied: computed(() =>
      [...drafts.value].flatMap(([name, draft]) =>
        draft.version.value && draft.draftRows.length && graph.value.byName.has(name) ? name : [],
      ),
    ),
    dialog: signal<"shortcuts" | "earlier_work" | "python" | null>(null),
    height: signal(options.height ?? heightFor(graph.peek().nodes.length)),
  };
}

export type EditorState = ReturnType<typeof createEditor>;

export const EditorContext = createContext<EditorState | null>(null);

export function useEditor(): EditorState {
  return useContext(EditorContext) as EditorState;
}

/** Draw on the graph for as long as the calling component is shown. */
export function useOverlay(make: () => Overlay, dependencies: unknown[]): void {
  const { overlay } = useEditor();
  useLayoutEffect(() => {
    overlay.value = make();
    return () => {
      overlay.value = {};
    };
  }, dependencies);
}
