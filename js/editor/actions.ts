/** What the user can do to the drawing, whether by pointer, key or button. */

import { batch } from "@preact/signals";
import { CARD_WIDTH, HEADER_HEIGHT } from "../generated/constants";
import type { Cell } from "../grid/selection";
import { t } from "../shared/messages";
import { recall, remember } from "../shared/tab_storage";
import { LAYOUT } from "../workspace/dragging";
import { parentName } from "../workspace/graph";
import { READING_ZOOM } from "./canvas/camera";
import {
  around,
  type Box,
  boxAt,
  cardHeight,
  centreOf,
  LAG_LABEL_WIDTH,
  overlaps,
  type Point,
} from "./canvas/geometry";
import type { EditorState } from "./state";

/** Below this zoom no text can be read. */
export const FAR_ZOOM = 0.3;
/** A network of up to this many nodes is shown whole, however small that makes it. */
const ALWAYS_WHOLE = 60;
const NEW_CARD = { width: CARD_WIDTH, height: cardHeight(2, false) };

export function select(editor: EditorState, names: readonly string[]): void {
  batch(() => {
    editor.picked.value = names;
    editor.selectedEdge.value = null;
    if (names.length === 1) editor.isDockOpen.value = true;
  });
}

export function focusCanvas({ camera }: EditorState): void {
  camera.element?.focus({ preventScroll: true });
}

export function fit(editor: EditorState): void {
  const [boxes, bends] = [editor.boxes.peek(), editor.bends.peek()];
  const loops = editor.store.graph.peek().edges.flatMap(({ from, to }, at) => {
    const box = from === to && boxes.get(to);
    const reach = bends[at] ?? 0;
    return box ? { ...box, x: box.x + reach + (Math.sign(reach) * LAG_LABEL_WIDTH) / 2 } : [];
  });
  editor.camera.fit(around([...boxes.values(), ...loops]));
}

/** Show the whole drawing if it would be readable, and otherwise one part at reading size. */
export function showOverview(editor: EditorState): void {
  const { camera, store } = editor;
  const boxes = editor.boxes.peek();
  camera.isUntouched = true;
  if (!boxes.size) camera.moveTo({ x: 0, y: 0, k: 1 });
  else if (boxes.size <= ALWAYS_WHOLE || camera.zoomToFit(around(boxes.values())) >= FAR_ZOOM)
    fit(editor);
  else {
    const [x, y] = centreOf(around(boxes.values()));
    const distance = (box: Box) => Math.hypot(box.x - x, box.y - y);
    const central = [...boxes.values()].reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const wanted = editor.current.peek()?.name ?? store.answers.peek().source ?? "";
    camera.centreOn(centreOf(boxes.get(wanted) ?? central), READING_ZOOM);
  }
}

export function goTo(editor: EditorState, name: string): void {
  const { camera, focus } = editor;
  const box = editor.boxes.peek().get(name);
  select(editor, [name]);
  camera.isUntouched = false;
  if (focus.peek()) focus.value = { name, depth: focus.peek()?.depth ?? 1 };
  else if (box) camera.centreOn(centreOf(box), Math.max(camera.transform.peek().k, READING_ZOOM));
}

export function openTable(editor: EditorState, name: string, cell?: Cell, scope?: string[]): void {
  select(editor, [name]);
  editor.tableFocus.value = { count: editor.tableFocus.peek().count + 1, cell, scope };
  editor.dockCalls.value++;
}

export function dropTypeAhead({ typeAhead, tableFocus, bridge }: EditorState): void {
  if (typeAhead.text)
    bridge.complain(t("There was no table yet to take “{text}”.", { text: typeAhead.text }));
  typeAhead.keys.value = [];
  if (tableFocus.peek().count) tableFocus.value = { count: 0 };
}

export function fillNext(editor: EditorState): void {
  const unfilled = [
    ...new Set([...editor.unapplied.peek(), ...editor.store.tables.peek().unfilled]),
  ];
  const name =
    unfilled[(unfilled.indexOf(editor.current.peek()?.name ?? "") + 1) % unfilled.length];
  const box = editor.boxes.peek().get(name);
  if (box) editor.camera.reveal(box);
  if (unfilled.length) openTable(editor, name);
}

export function toggleNeighbourhood(editor: EditorState, name: string): void {
  editor.focus.value = editor.focus.peek()?.name === name ? null : { name, depth: 1 };
}

/** The free place nearest to the middle of the viewport. */
function freeSpot({ camera, boxes }: EditorState): Point {
  const viewport = camera.viewport.peek();
  const [x, y] = centreOf(viewport);
  const near = [...boxes.peek().values()].filter((box) => overlaps(box, viewport, 400));
  const spots = Array.from({ length: 81 }, (_, at) => [(at % 9) - 4, Math.floor(at / 9) - 4])
    .sort((a, b) => Math.hypot(a[0], 1.2 * a[1]) - Math.hypot(b[0], 1.2 * b[1]))
    .map(([i, j]): Point => [x + 210 * i - NEW_CARD.width / 2, y + 125 * j - NEW_CARD.height / 2]);
  const isFree = (spot: Point) =>
    !near.some((box) => overlaps(box, { ...boxAt(spot), ...NEW_CARD }, 24));
  return spots.find(isFree) ?? spots[0];
}

export function beginNode(editor: EditorState, centre?: Point, parent?: string): void {
  if (!mayDraw(editor)) return;
  if (editor.focus.peek()) {
    editor.bridge.say(t("Show the whole network to add a node."));
    return;
  }
  const taken = new Set<unknown>(editor.store.graph.peek().names);
  for (const edit of editor.bridge.pending.peek()) taken.add(edit.arguments.name);
  let number = 1;
  while (taken.has(t("Node {number}", { number }))) number++;
  const name = t("Node {number}", { number });
  const [x, y] = centre
    ? [centre[0] - CARD_WIDTH / 2, centre[1] - HEADER_HEIGHT / 2]
    : freeSpot(editor);
  editor.camera.isUntouched = false;
  if (!centre) editor.camera.reveal({ x, y, ...NEW_CARD });
  editor.newNode.value = { at: [Math.round(x), Math.round(y)], name, parent };
}

export function renameNode({ bridge }: EditorState, name: string, to: string): Promise<boolean> {
  return bridge.edit("rename_node", { name, new: to });
}

/** An arrow to the node itself would make a Bayesian network dynamic, so it must be `isMeant`. */
export function link(editor: EditorState, first: string, second: string, isMeant = false): void {
  const { kind } = editor.store.graph.peek();
  editor.linking.value = null;
  if (first === second && kind !== "dynamic_net") {
    if (isMeant && kind === "bayes_net")
      editor.bridge.edit("add_lagged_edge", { first, second, lag: 1 });
    return;
  }
  editor.bridge.edit("add_edge", { first, second, undirected: editor.drawsUndirected.peek() });
}

export function deleteSelection(editor: EditorState): void {
  const [names, edge] = [editor.selected.peek(), editor.selectedEdge.peek()];
  if (!names.length && !edge) return;
  editor.bridge.edit("delete", { names, edges: edge ? [[parentName(edge), edge.to]] : [] });
  select(editor, []);
}

export function toggleSource({ store, bridge }: EditorState, name: string): void {
  bridge.edit("set_source", { name: store.answers.peek().source === name ? null : name }, LAYOUT);
}

export function toggleCollapsed(editor: EditorState, names: readonly string[]): void {
  const collapsed = !names.every((name) => editor.collapsed.peek().has(name));
  editor.bridge.edit("collapse", { names, collapsed }, LAYOUT);
}

export async function autoLayout(editor: EditorState): Promise<void> {
  editor.focus.value = null;
  if (await editor.bridge.edit("auto_layout", {}, LAYOUT)) showOverview(editor);
}

/** Returns a function that shows the cards shifted from where they are now. */
export function shifter(editor: EditorState, names: readonly string[]) {
  const boxes = editor.boxes.peek();
  return (dx: number, dy: number): Map<string, Point> => {
    editor.camera.isUntouched = false;
    const points = new Map<string, Point>();
    for (const name of editor.focus.peek() ? [] : names) {
      const box = boxes.get(name);
      if (box) points.set(name, [Math.round(box.x + dx), Math.round(box.y + dy)]);
    }
    editor.moved.value = new Map([...editor.moved.peek(), ...points]);
    return points;
  };
}

export async function endMove(editor: EditorState, points: Map<string, Point>, keep: boolean) {
  if (keep && points.size) {
    await editor.bridge.edit("move", { positions: Object.fromEntries(points) }, LAYOUT);
  }
  editor.moved.value = new Map([...editor.moved.peek()].filter(([n, at]) => points.get(n) !== at));
}

/** Copied nodes are kept in the tab, so that they can be pasted into another editor. */
export async function copyNodes({ bridge, selected }: EditorState): Promise<boolean> {
  const names = selected.peek();
  if (!names.length) return false;
  const text = await bridge.ask("copy_nodes", { names }).catch(bridge.complain);
  if (!text) return false;
  const kept = remember("clipboard", text);
  if (kept) bridge.say(t("Copied."));
  else bridge.complain(t("These nodes are too large for this page to hold as a copy."));
  return kept;
}

export async function pasteNodes(editor: EditorState): Promise<void> {
  const { bridge, store } = editor;
  // A copy made just now is still on its way, and answers come in order.
  await bridge.ask("formats");
  const text = recall<string>("clipboard");
  if (!text) return;
  const before = store.graph.peek().byName;
  const [x, y] = freeSpot(editor);
  if (!(await bridge.edit("paste", { text, x: Math.round(x), y: Math.round(y) }))) return;
  const added = store.graph.peek().names.filter((name) => !before.has(name));
  select(editor, added);
  editor.camera.reveal(around(added.flatMap((name) => editor.boxes.peek().get(name) ?? [])));
}

/** Says at once, and not after the typing, that the unrolled graph takes no drawing. */
export function mayDraw({ bridge, store }: EditorState): boolean {
  if (store.isUnrolled.peek()) bridge.say(t("Switch off Unrolled to edit the model."));
  return !store.isUnrolled.peek();
}

export function beginRename(editor: EditorState, name: string): void {
  if (mayDraw(editor)) editor.renaming.value = name;
}
