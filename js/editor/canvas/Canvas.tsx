/** The surface that holds the cards and edges. */
import { useComputed } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { t } from "../../shared/messages";
import * as act from "../actions";
import { onCanvasKey } from "../keys";
import { useEditor } from "../state";
import { Bidirected } from "./Bidirected";
import { Card, NewCard } from "./Card";
import { DIGITS_ZOOM, NAMES_ZOOM } from "./camera";
import { Edges, RaisedEdges } from "./Edges";
import { overlaps } from "./geometry";
import { pressBackground } from "./gestures";
import "./canvas.css";

/** Up to this many, every card stays in the page, in full. */
const FEW_CARDS = 300;
/** Up to this many marked cards are named by a label when they are too small for their names. */
const FEW_MARKS = 40;

export function Canvas({ label }: { label?: string }) {
  const editor = useEditor();
  const { camera } = editor;
  const surface = useRef<HTMLDivElement>(null);
  const world = useRef<HTMLDivElement>(null);
  const prefix = useMemo(() => `pgmw-${Math.random().toString(36).slice(2)}-`, []);
  useLayoutEffect(() => camera.attach(surface.current as HTMLElement), []);
  useLayoutEffect(
    () =>
      camera.transform.subscribe(({ x, y, k }) => {
        (world.current as HTMLElement).style.transform = `translate(${x}px,${y}px) scale(${k})`;
      }),
    [],
  );
  const pixel = camera.pixel.value;
  const isFar = pixel > 1 / DIGITS_ZOOM;
  const isTracing = useComputed(() => !!editor.overlay.value.edges?.size).value;
  const current = editor.current.value;
  return (
    <div
      ref={surface}
      class="pgmw-canvas"
      role="application"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the canvas has its own keys
      tabIndex={0}
      data-home
      data-far={isFar || undefined}
      data-tracing={(isTracing && pixel > 1 / act.FAR_ZOOM) || undefined}
      style={`--pgmw-pixel:${pixel}px`}
      aria-label={label ?? t("Network canvas. Arrow keys select nodes; press ? for all shortcuts.")}
      aria-activedescendant={current && prefix + current.index}
      onKeyDown={(event) => onCanvasKey(editor, event)}
      onPointerDown={(event) => event.target === surface.current && pressBackground(editor, event)}
      onDblClick={(event) =>
        event.target === surface.current && act.beginNode(editor, camera.pointAt(event))
      }
    >
      <div ref={world} class="pgmw-world">
        <Edges />
        <Bidirected />
        <Cards prefix={prefix} pixel={isFar ? pixel : undefined} />
        <RaisedEdges />
        <NewCard />
        <Marquee />
      </div>
    </div>
  );
}

function Cards({ prefix, pixel }: { prefix: string; pixel?: number }) {
  const editor = useEditor();
  const { graph, answers, tables } = editor.store;
  const { nodes } = graph.value;
  const { source, separated, conflict, time } = answers.value;
  // Cards show one step's findings, and those in conflict may be another's.
  const isOtherStep = !!time && (time.impossible ?? time.step) !== time.step;
  const [boxes, viewport, overlay] = [
    editor.boxes.value,
    editor.camera.surroundings.value,
    editor.overlay.value,
  ];
  const [dimmed, selected, unfilled] = [
    separated,
    editor.selected.value,
    tables.value.unfilled,
  ].map((names) => new Set(names));
  const target = useComputed(() => editor.linking.value?.over).value;
  const isMany = boxes.size > FEW_CARDS;
  const isTiny = !!pixel && pixel > 1 / NAMES_ZOOM;
  const labelsMarks = isTiny && (overlay.nodes?.size ?? 0) <= FEW_MARKS;
  return (
    <>
      {nodes.map((node) => {
        const { name } = node;
        const box = boxes.get(name);
        const inViewport = !!box && overlaps(box, viewport);
        if (!box || (isMany && !inViewport)) return null;
        const mark = overlay.nodes?.get(name);
        const inConflict = !isOtherStep && conflict.includes(name);
        return (
          <Card
            key={name}
            node={node}
            id={prefix + node.index}
            x={box.x}
            y={box.y}
            height={box.height}
            inViewport={inViewport}
            pixel={pixel}
            tiny={isTiny}
            labelled={labelsMarks && (!!mark?.tone || inConflict || name === source)}
            stacked={isMany && !!pixel && pixel > 1 / act.FAR_ZOOM}
            selected={selected.has(name) || name === target}
            isSource={name === source}
            separated={dimmed.has(name)}
            faded={!!overlay.fadeOthers && !mark}
            unfilled={unfilled.has(name)}
            renaming={editor.renaming.value === name}
            tone={mark?.tone ?? (inConflict ? "bad" : undefined)}
            badge={
              mark?.badge ??
              (inConflict ? t("in conflict") : name === source ? t("source") : undefined)
            }
            marked={mark?.state}
          />
        );
      })}
    </>
  );
}

function Marquee() {
  const box = useEditor().marquee.value;
  const style = box && {
    left: `${box.x}px`,
    top: `${box.y}px`,
    width: `${box.width}px`,
    height: `${box.height}px`,
  };
  return style && <div class="pgmw-marquee" style={style} />;
}
