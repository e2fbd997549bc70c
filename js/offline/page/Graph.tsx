/** The editor's canvas, less the gestures that edit. */
import { effect, untracked } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import * as act from "../../editor/actions";
import { Canvas } from "../../editor/canvas/Canvas";
import { around } from "../../editor/canvas/geometry";
import { Minimap } from "../../editor/canvas/Minimap";
import { type EditorState, useEditor } from "../../editor/state";
import { Button } from "../../shared/controls";
import { t } from "../../shared/messages";
import { track } from "../../shared/pointer";
import { useBeforePrint } from "./printing";

/** The canvas's keys that change nothing in the model. */
const READING_KEYS = /^(Arrow\w+|Enter|Escape|Home|End|[ sf/+=-])$/i;
/** In pixels. It fits both A4 and Letter. */
const [PAPER_WIDTH, MOST_PAPER_HEIGHT] = [680, 640];

export function Graph() {
  const editor = useEditor();
  const { camera } = editor;
  useLayoutEffect(() => {
    camera.isUntouched = true; // After the list, the canvas is a new element.
    return effect(() => {
      if (camera.size.value[0] && camera.isUntouched) untracked(() => act.showOverview(editor));
    });
  }, []);
  useBeforePrint(() => fitToPaper(editor));
  const height = paperHeight(editor);
  return (
    <div
      class="pgmw-stage"
      role="none"
      data-printed={height !== null}
      style={`--pgmw-paper-width:${PAPER_WIDTH}px;--pgmw-paper-height:${height}px`}
      onDblClickCapture={(event) => event.stopPropagation()}
      onKeyDownCapture={keepReadingKeys}
      onPointerDownCapture={(event) => pressCard(editor, event)}
    >
      <Canvas label={t("Network canvas. Arrow keys select nodes.")} />
      <Minimap />
      <div class="pgmw-zoom">
        <Button icon="add" label={t("Zoom in")} onClick={() => camera.zoomBy(1.25)} />
        <Button icon="minus" label={t("Zoom out")} onClick={() => camera.zoomBy(0.8)} />
        <Button icon="fit" label={t("Fit")} onClick={() => act.fit(editor)} />
      </div>
    </div>
  );
}

function keepReadingKeys(event: KeyboardEvent): void {
  const isOnBar = (event.target as HTMLElement).matches("[data-state]");
  const movesCards = event.shiftKey && /^arrow/i.test(event.key) && !isOnBar;
  const isBrowsers = event.ctrlKey || event.metaKey;
  if (movesCards || isBrowsers || !READING_KEYS.test(event.key)) event.stopPropagation();
}

/** A card stays where the author put it, so dragging one pans the drawing. */
function pressCard(editor: EditorState, start: PointerEvent): void {
  const target = start.target as HTMLElement;
  const name = target.closest<HTMLElement>("[data-node]")?.dataset.node;
  if (name === undefined || target.closest(".pgmw-bar, button")) return;
  start.stopPropagation();
  const { camera } = editor;
  const { x, y, k } = camera.transform.peek();
  track(start, {
    click: () => act.select(editor, [name]),
    move({ clientX, clientY }) {
      camera.isUntouched = false;
      camera.moveTo({ x: x + clientX - start.clientX, y: y + clientY - start.clientY, k });
    },
  });
}

/** Null for a drawing that could not be read on one sheet. */
function paperHeight({ boxes }: EditorState): number | null {
  const { width, height } = around(boxes.peek().values());
  const zoom = Math.min(1, PAPER_WIDTH / width, MOST_PAPER_HEIGHT / height);
  return zoom < act.FAR_ZOOM ? null : Math.ceil(zoom * height) + 44;
}

/** Returns what puts the camera back. */
function fitToPaper(editor: EditorState): (() => void) | undefined {
  const { camera } = editor;
  const [size, transform] = [camera.size.peek(), camera.transform.peek()];
  const height = paperHeight(editor);
  if (height === null) return;
  camera.size.value = [PAPER_WIDTH, height];
  act.fit(editor);
  return () => {
    camera.size.value = size;
    camera.moveTo(transform);
  };
}
