/** The editor's frame: toolbar, canvas, side panel, status line and dock. */
import { computed, effect, untracked } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { Button } from "../shared/controls";
import { enumerated, paragraph, t, tn } from "../shared/messages";
import { track } from "../shared/pointer";
import { recall, remember } from "../shared/tab_storage";
import { Problem } from "../workspace/Problem";
import { dropTypeAhead, showOverview } from "./actions";
import type { Transform } from "./canvas/camera";
import { around } from "./canvas/geometry";
import { Dock } from "./dock/Dock";
import { UnrollingHint } from "./dock/Time";
import { onEditorKey } from "./keys";
import { PANELS, panelsFor } from "./panels";
import { deferred } from "./panels/deferred";
import type { SidePanel } from "./panels/panel";
import { Stage } from "./Stage";
import { StatusBar } from "./StatusBar";
import { type EditorState, useEditor } from "./state";
import { Toolbar } from "./Toolbar";
import "./editor.css";

const LEAST_HEIGHT = 200;
const Timeline = deferred("Timeline");

export function Editor() {
  const editor = useEditor();
  const { height, store } = editor;
  useLayoutEffect(() => keepView(editor), []);
  useLayoutEffect(() => followDrawing(editor), []);
  useLayoutEffect(() => followStep(editor), []);
  useLayoutEffect(() => {
    const [wanted, known] = [editor.panel.peek(), panelsFor(editor).map(({ id }) => id)];
    if (!wanted || known.includes(wanted)) return;
    editor.bridge.complain(
      t("This model has no panel “{name}”. It has {panels}.", {
        name: wanted,
        panels: enumerated(known),
      }),
    );
  }, []);
  useLayoutEffect(() => followTypeAhead(editor), []);
  const resize = (start: PointerEvent) => {
    const before = height.peek();
    track(start, {
      move: (now) => (height.value = Math.max(LEAST_HEIGHT, before + now.clientY - start.clientY)),
    });
  };
  return (
    <div
      class="pgmw-editor"
      role="none"
      tabIndex={-1}
      data-home
      onKeyDownCapture={(event) => {
        if (event.key === "Escape" && editor.bridge.kernel.peek() !== "ready")
          dropTypeAhead(editor);
        editor.typeAhead.capture(event);
      }}
      onPointerDownCapture={() => dropTypeAhead(editor)}
      data-working={
        editor.bridge.kernel.value !== "dead" &&
        editor.bridge.pending.value.length + editor.typeAhead.keys.value.length > 0
      }
      data-stale={store.isStale.value}
      onKeyDown={(event) => onEditorKey(editor, event)}
    >
      <Toolbar />
      <div class="pgmw-main" style={`height:${height.value}px`}>
        <Stage />
        <OpenPanel />
        <div class="pgmw-resize" title={t("Drag to resize")} onPointerDown={resize} />
      </div>
      <Problem>
        {panelsFor(editor).some(({ id }) => id === "conflict") && !store.hasNumbers.value && (
          <Button look="outlined" onClick={() => (editor.panel.value = "conflict")}>
            {t("Why?")}
          </Button>
        )}
      </Problem>
      {store.timeline.value && <Timeline />}
      <StatusBar />
      <Dock />
    </div>
  );
}

function OpenPanel() {
  const editor = useEditor();
  const panel = PANELS.find(({ id }) => id === editor.panel.value);
  const asked = editor.panel.value;
  useEffect(() => {
    if (asked === null || panel) return;
    const known = enumerated(PANELS.map(({ id }) => id));
    editor.bridge.complain(
      new Error(t("There is no panel “{name}”. There are: {known}.", { name: asked, known })),
    );
  }, [asked]);
  if (!panel || panel.when?.(editor) === false) return null;
  return (
    <aside
      class="pgmw-side"
      aria-label={panel.title()}
      data-panel={panel.id}
      data-wide={panel.wide}
    >
      <div class="pgmw-row pgmw-side-head">
        <b class="pgmw-grow">{panel.title()}</b>
        <Button
          icon="close"
          label={t("Close the panel")}
          onClick={() => (editor.panel.value = null)}
        />
      </div>
      <div class="pgmw-stack pgmw-side-body">
        {!panelsFor(editor).includes(panel) ? (
          <Unsuited panel={panel} />
        ) : panel.group && editor.store.graph.value.kind === "dynamic_net" ? (
          <UnrollingHint isNeeded />
        ) : panel.needsTables && editor.store.hasNumbers.value ? (
          <NeedsTables panel={panel} />
        ) : (
          <panel.Panel key={panel.id} />
        )}
      </div>
    </aside>
  );
}

function NeedsTables({ panel }: { panel: SidePanel }) {
  const { types } = useEditor().store.graph.value;
  const numbers = types.map(([name]) => name);
  return (
    <div class="pgmw-hint">
      {paragraph(
        tn(
          "This panel works on tables of states, and {names} is a number, which has none.",
          "This panel works on tables of states, and {names} are numbers, which have none.",
          numbers.length,
          { names: enumerated(numbers, 4) },
        ),
        panel.group === "causes"
          ? t("To set a node by force, hold Alt and click its card.")
          : t("The panels on evidence, independence and structure work with numbers."),
      )}
    </div>
  );
}

function Unsuited({ panel }: { panel: SidePanel }) {
  const { kind } = useEditor().store.graph.value;
  return (
    <div class="pgmw-hint">
      {kind === "decision_net"
        ? t(
            "This panel needs one fixed distribution, which a network with decisions or utilities does not have. The Policy panel explains its answers.",
          )
        : panel.kinds?.includes("decision_net")
          ? t(
              "This panel needs a decision. Select a node of a Bayesian network, and make it a Decision.",
            )
          : kind === "dynamic_net" && panel.id === "data"
            ? t(
                "A dynamic network is fitted in a cell, with pw.fit(model, panel, sequence=..., time=...).",
              )
            : panel.id === "data"
              ? t(
                  "This panel fits Bayesian networks only. For this model, use predict, pw.validate and pw.check_graph in a cell.",
                )
              : t("This panel is for another kind of model.")}
    </div>
  );
}

/** Refit while the user has not moved the camera, and whenever another network takes over. */
function followDrawing(editor: EditorState): () => void {
  const { camera, store } = editor;
  let known = store.graph.peek().byName;
  return effect(() => {
    const { names, byName } = store.graph.value;
    const isReady =
      camera.size.value[0] > 0 && store.places.value.shape === store.graph.value.shape;
    if (!isReady) return;
    const isAnother =
      names.length > 1 && 2 * names.filter((n) => known.has(n)).length < names.length;
    known = byName;
    if (camera.isUntouched || isAnother) untracked(() => showOverview(editor));
  });
}

/** An unrolled graph that is too long to see whole moves to the chosen step. */
function followStep({ camera, store, boxes }: EditorState): () => void {
  const shown = computed(() => {
    const { time } = store.answers.value;
    return time?.unrolled && camera.size.value[0] > 0 ? time.step : null;
  });
  return shown.subscribe((step) => {
    if (step === null) return;
    const own = store.timeline
      .peek()
      ?.nodes.flatMap(({ name }) => boxes.peek().get(`${name}[${step}]`) ?? []);
    // After the overview, which the same update brings.
    if (own?.length) queueMicrotask(() => camera.reveal(around(own), 0));
  });
}

function followTypeAhead(editor: EditorState): () => void {
  return effect(() => {
    const isWanted = editor.tableFocus.value.count > 0;
    const root = editor.camera.element?.getRootNode() as Document;
    if (editor.readyTable.value !== null && !isWanted) editor.typeAhead.play(root);
    else if (isWanted && !editor.current.value && !editor.bridge.pending.value.length) {
      untracked(() => dropTypeAhead(editor));
    }
  });
}

interface SavedView {
  transform: Transform | null;
  picked: readonly string[];
  panel: string | null;
  height: number;
}

/** A reload of the page comes back to the same place, selection and panel. */
function keepView(editor: EditorState): () => void {
  const { camera, picked, panel, height } = editor;
  const key = `view ${editor.bridge.token}`;
  const saved = recall<SavedView>(key);
  if (saved) {
    [picked.value, panel.value, height.value] = [saved.picked, saved.panel, saved.height];
    editor.isDockOpen.value = saved.picked.length === 1;
    camera.isUntouched = !saved.transform;
    if (saved.transform) camera.moveTo(saved.transform);
  }
  const save = () =>
    remember(key, {
      transform: camera.isUntouched ? null : camera.transform.peek(),
      picked: picked.peek(),
      panel: panel.peek(),
      height: height.peek(),
    } satisfies SavedView);
  window.addEventListener("pagehide", save);
  return () => window.removeEventListener("pagehide", save);
}
