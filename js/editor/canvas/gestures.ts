/** Pointer gestures on the canvas, other than panning and dragging a bar. */
import { track } from "../../shared/pointer";
import * as act from "../actions";
import type { EditorState } from "../state";
import { around, boxAt, overlaps, type Point } from "./geometry";

function nodeAt({ boxes }: EditorState, point: Point): string | undefined {
  return [...boxes.peek()].find(([, box]) => overlaps(box, boxAt(point), 4))?.[0];
}

export function pressCard(editor: EditorState, name: string, start: PointerEvent): void {
  const linking = editor.linking.peek();
  if (linking) {
    act.link(editor, linking.from, name);
    return;
  }
  const before = editor.selected.peek();
  const others = before.filter((each) => each !== name);
  const wasSelected = others.length < before.length;
  const adds = start.shiftKey || start.ctrlKey || start.metaKey;
  const group = adds || wasSelected ? [...others, name] : [name];
  const shift = act.shifter(editor, group);
  const [x, y] = editor.camera.pointAt(start);
  let points = new Map<string, Point>();
  track(start, {
    click() {
      act.select(editor, adds ? (wasSelected ? others : group) : [name]);
      if (!adds) editor.dockCalls.value++;
    },
    move(event) {
      const now = editor.camera.pointAt(event);
      if (!points.size) editor.picked.value = group;
      points = shift(now[0] - x, now[1] - y);
    },
    drop: () => act.endMove(editor, points, true),
    cancel: () => act.endMove(editor, points, false),
  });
}

/** Dropped on a card, the edge joins it; dropped on nothing, it makes a new node there. */
export function pressHandle(editor: EditorState, from: string, start: PointerEvent): void {
  const { camera, linking } = editor;
  // A drag that goes away and comes back draws a loop. A slip of the hand does not.
  let hasLeft = false;
  track(start, {
    click: () => (linking.value = { from }),
    move(event) {
      const to = camera.pointAt(event);
      camera.isUntouched = false;
      camera.reveal(boxAt(to), 0);
      const own = editor.boxes.peek().get(from);
      hasLeft ||= !!own && !overlaps(own, boxAt(to), 24);
      linking.value = { from, to, over: nodeAt(editor, to) };
    },
    drop(event) {
      const to = camera.pointAt(event);
      const over = nodeAt(editor, to);
      linking.value = null;
      if (over === from && !hasLeft) return;
      if (over !== undefined) act.link(editor, from, over, true);
      else if (overlaps(camera.viewport.peek(), boxAt(to))) act.beginNode(editor, to, from);
    },
    cancel: () => (linking.value = null),
  });
}

export function pressBackground(editor: EditorState, start: PointerEvent): void {
  const { camera, marquee } = editor;
  const corner = boxAt(camera.pointAt(start));
  // Panning swallows the press that would have moved the focus.
  act.focusCanvas(editor);
  track(start, {
    click() {
      editor.linking.value = null;
      if (!start.shiftKey) act.select(editor, []);
    },
    move(event) {
      if (start.shiftKey) marquee.value = around([corner, boxAt(camera.pointAt(event))]);
    },
    drop() {
      const area = marquee.peek();
      if (!area) return;
      const inside = [...editor.boxes.peek()].filter(([, box]) => overlaps(box, area));
      act.select(editor, [
        ...new Set([...editor.selected.peek(), ...inside.map(([name]) => name)]),
      ]);
      marquee.value = null;
    },
    cancel: () => (marquee.value = null),
  });
}
