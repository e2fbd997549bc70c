/** The canvas's keyboard shortcuts. The same list is shown as the help. */

import { tLater } from "../shared/messages";
import { isComposing } from "../shared/pointer";
import { undoByKey } from "../shared/undo_keys";
import * as act from "./actions";
import { type Box, nearestToward, type Point } from "./canvas/geometry";
import type { EditorState } from "./state";

interface Shortcut {
  /** As the help shows them. Only words that are not printed on a key are translated. */
  keys: string | (() => string);
  does(): string;
  /** Lower-case key names, with "mod+" for Ctrl or Cmd. */
  matches?: string[];
  run?(editor: EditorState, event: KeyboardEvent): unknown;
}

const DIRECTIONS: Record<string, Point> = {
  arrowleft: [-1, 0],
  arrowright: [1, 0],
  arrowup: [0, -1],
  arrowdown: [0, 1],
};
const NUDGE = 16;

function onCurrent(run: (editor: EditorState, name: string) => unknown) {
  return (editor: EditorState) => {
    const node = editor.current.peek();
    if (node) run(editor, node.name);
  };
}

function onArrow(editor: EditorState, event: KeyboardEvent) {
  const [dx, dy] = DIRECTIONS[event.key.toLowerCase()];
  if (event.shiftKey) {
    return act.endMove(
      editor,
      act.shifter(editor, editor.selected.peek())(NUDGE * dx, NUDGE * dy),
      true,
    );
  }
  const boxes = editor.boxes.peek();
  const from = boxes.get(editor.current.peek()?.name ?? "");
  const name = from ? nearestToward(from, [dx, dy], boxes) : boxes.keys().next().value;
  if (name === undefined) return;
  const kept = event.ctrlKey || event.metaKey ? editor.selected.peek() : [];
  act.select(editor, [...kept.filter((each) => each !== name), name]);
  editor.camera.reveal(boxes.get(name) as Box);
}

function onEnter(editor: EditorState, name: string) {
  const linking = editor.linking.peek();
  if (linking) return act.link(editor, linking.from, name);
  const bar = `[data-node="${CSS.escape(name)}"] :is([data-state], [data-part=value])`;
  editor.camera.element?.querySelector<HTMLElement>(bar)?.focus({ preventScroll: true });
}

/** The node may have been named a moment ago, and not exist yet. */
function onTable(editor: EditorState) {
  const name = editor.picked.peek().at(-1);
  const isComing = editor.bridge.pending.peek().some((edit) => edit.arguments.name === name);
  if (name && (isComing || editor.current.peek()))
    act.openTable(editor, editor.current.peek()?.name ?? name);
}

function onEscape(editor: EditorState, event: KeyboardEvent) {
  if (event.target !== editor.camera.element) act.focusCanvas(editor);
  else if (editor.linking.peek()) editor.linking.value = null;
  else if (editor.selected.peek().length || editor.selectedEdge.peek()) act.select(editor, []);
  else editor.focus.value = null;
}

const arrows = Object.keys(DIRECTIONS);

export const SHORTCUTS: { title(): string; shortcuts: Shortcut[] }[] = [
  {
    title: tLater("Drawing"),
    shortcuts: [
      {
        keys: "N",
        does: tLater("New node (or double-click)"),
        matches: ["n"],
        run: (e) => act.beginNode(e),
      },
      {
        keys: "E",
        does: tLater("Edge: then pick a node, Enter"),
        matches: ["e"],
        run: onCurrent((editor, from) => {
          if (act.mayDraw(editor)) editor.linking.value = { from };
        }),
      },
      {
        keys: "F2",
        does: tLater("Rename"),
        matches: ["f2"],
        run: onCurrent(act.beginRename),
      },
      {
        keys: "Delete",
        does: tLater("Delete"),
        matches: ["delete", "backspace"],
        run: act.deleteSelection,
      },
      { keys: tLater("Shift+arrows"), does: tLater("Move nodes") },
      { keys: "Ctrl+C", does: tLater("Copy nodes"), matches: ["mod+c"], run: act.copyNodes },
      {
        keys: "Ctrl+X",
        does: tLater("Cut nodes"),
        matches: ["mod+x"],
        run: async (editor) => (await act.copyNodes(editor)) && act.deleteSelection(editor),
      },
      { keys: "Ctrl+V", does: tLater("Paste nodes"), matches: ["mod+v"], run: act.pasteNodes },
      { keys: "L", does: tLater("Lay out"), matches: ["l"], run: act.autoLayout },
      { keys: "Ctrl+Z, Ctrl+Y", does: tLater("Undo, redo") },
    ],
  },
  {
    title: tLater("Looking"),
    shortcuts: [
      {
        keys: tLater("Arrows"),
        does: tLater("Select the next node (Ctrl adds)"),
        matches: [...arrows, ...arrows.map((key) => `mod+${key}`)],
        run: onArrow,
      },
      {
        keys: "Ctrl+A",
        does: tLater("Select all (or Shift+drag)"),
        matches: ["mod+a"],
        run: (editor) => act.select(editor, [...editor.boxes.peek().keys()]),
      },
      { keys: "Esc", does: tLater("Step back"), matches: ["escape"], run: onEscape },
      {
        keys: "/",
        does: tLater("Search"),
        matches: ["/"],
        run: ({ camera }) =>
          camera.element
            ?.closest(".pgmw")
            ?.querySelector<HTMLElement>(".pgmw-search input")
            ?.focus(),
      },
      {
        keys: "+",
        does: tLater("Zoom in"),
        matches: ["+", "="],
        run: (e) => e.camera.zoomBy(1.25),
      },
      { keys: "−", does: tLater("Zoom out"), matches: ["-"], run: (e) => e.camera.zoomBy(0.8) },
      { keys: "F", does: tLater("Fit"), matches: ["f"], run: act.fit },
      {
        keys: "B",
        does: tLater("Neighbourhood"),
        matches: ["b"],
        run: onCurrent(act.toggleNeighbourhood),
      },
      {
        keys: "C",
        does: tLater("Collapse or expand"),
        matches: ["c"],
        run: (editor) => act.toggleCollapsed(editor, editor.selected.peek()),
      },
      {
        keys: "?",
        does: tLater("This list"),
        matches: ["?"],
        run: (e) => (e.dialog.value = "shortcuts"),
      },
    ],
  },
  {
    title: tLater("Evidence"),
    shortcuts: [
      {
        keys: "Enter",
        does: tLater("Go to the node's states"),
        matches: ["enter"],
        run: onCurrent(onEnter),
      },
      { keys: "↑ ↓", does: tLater("Choose a state") },
      { keys: tLater("Space"), does: tLater("Observe or retract (Alt: do)") },
      { keys: "← →", does: tLater("Soft evidence (Shift: finer)") },
      { keys: "Home", does: tLater("Rule the state out") },
      {
        keys: "S",
        does: tLater("Dim what is separated"),
        matches: ["s"],
        run: onCurrent(act.toggleSource),
      },
    ],
  },
  {
    title: tLater("Numbers"),
    shortcuts: [
      { keys: "← →", does: tLater("Move the value (Shift: finer)") },
      { keys: "↑ ↓", does: tLater("Choose an end of a range") },
      { keys: "Enter", does: tLater("Type a value or a range") },
      { keys: "Delete", does: tLater("Retract") },
      { keys: "T", does: tLater("Go to the node's equation") },
    ],
  },
  {
    title: tLater("Tables"),
    shortcuts: [
      { keys: "T", does: tLater("Go to the node's table"), matches: ["t"], run: onTable },
      {
        keys: "U",
        does: tLater("Go to the next table to fill"),
        matches: ["u"],
        run: act.fillNext,
      },
      { keys: "Enter, Tab", does: tLater("Accept, and go down or across") },
      { keys: tLater("Shift+arrows"), does: tLater("Select cells") },
      { keys: "Ctrl+Enter", does: tLater("Fill the selection") },
      { keys: "Ctrl+D", does: tLater("Fill down") },
      { keys: "Ctrl+C, Ctrl+V", does: tLater("To and from a spreadsheet") },
    ],
  },
];

function nameOf(event: KeyboardEvent): string {
  return `${event.ctrlKey || event.metaKey ? "mod+" : ""}${event.key?.toLowerCase()}`;
}

function isText(event: KeyboardEvent): boolean {
  return (event.target as HTMLElement).matches("input[type=text], textarea");
}

export function onCanvasKey(editor: EditorState, event: KeyboardEvent): void {
  const isButton = (event.target as HTMLElement).matches("button");
  if (isText(event) || event.altKey || (isButton && ["Enter", " "].includes(event.key))) return;
  const all = SHORTCUTS.flatMap(({ shortcuts }) => shortcuts);
  const shortcut = all.find(({ matches }) => matches?.includes(nameOf(event)));
  if (shortcut || event.key === " ") event.preventDefault();
  shortcut?.run?.(editor, event);
}

/** Keys that work wherever in the editor the focus is. */
export function onEditorKey(editor: EditorState, event: KeyboardEvent): void {
  if (isComposing(event)) return;
  const name = nameOf(event);
  if (name === "escape" && !event.defaultPrevented) {
    editor.dialog.value = null;
    act.focusCanvas(editor);
  } else undoByKey(editor.bridge, event);
}
