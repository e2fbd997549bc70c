/** The edges, with whatever a panel draws over them. */
import { Button, TextField } from "../../shared/controls";
import { t } from "../../shared/messages";
import { edgeKey, type GraphEdge, parentName } from "../../workspace/graph";
import * as act from "../actions";
import type { EdgeMark } from "../overlay";
import { useEditor } from "../state";
import {
  around,
  type Box,
  boxAt,
  centreOf,
  edgeShape,
  LAG_LABEL_WIDTH,
  labelSpot,
  overlaps,
} from "./geometry";

interface EdgeProps {
  from: Box;
  to: Box;
  bend: number;
  directed: boolean;
  edge?: GraphEdge;
  mark?: EdgeMark;
  faded?: boolean;
  /** It leads into a decision, so it says what is known, and is no cause. */
  informs?: boolean;
  lag?: number;
}

const SELECTED: EdgeMark = { tone: "accent" };
/** Up to this many, every edge stays in the page. */
const FEW_EDGES = 400;

const widthOf = (mark?: EdgeMark) =>
  mark?.width
    ? `stroke:var(--pgmw-tone);stroke-width:calc(${mark.width} * var(--pgmw-pixel))`
    : undefined;

function Edge({ from, to, bend, directed, edge, mark, faded, informs, lag }: EdgeProps) {
  const editor = useEditor();
  // Reading a signal also spares this component from being drawn again with the same props.
  editor.drawsUndirected.value;
  const { line, head, along, middle } = edgeShape(from, to, bend, directed && !mark?.undirected);
  const spot = mark?.label && labelSpot(along, mark.label, [...editor.boxes.value.values()]);
  const width = LAG_LABEL_WIDTH + 6 * (String(lag).length - 1);
  const pick = () => {
    act.select(editor, []);
    editor.selectedEdge.value = edge ?? null;
  };
  return (
    <g
      class="pgmw-edge"
      data-from={edge?.from}
      data-to={edge?.to}
      data-tone={mark?.tone}
      data-dashed={mark?.dashed || undefined}
      data-faded={faded || undefined}
      data-informs={informs || undefined}
      data-lag={lag || undefined}
    >
      <path class="pgmw-line" d={line} style={widthOf(mark)} />
      {head && <path class="pgmw-head" d={head} />}
      {edge && <path class="pgmw-hit" d={line} onPointerDown={pick} />}
      {!!lag && (
        <g class="pgmw-lag" transform={`translate(${middle})`} onPointerDown={edge && pick}>
          <rect x={-width / 2} y={-8} width={width} height={16} rx={8} />
          <text y={1}>{`t−${lag}`}</text>
        </g>
      )}
      {spot && (
        <text x={spot[0]} y={spot[1]}>
          {mark.label}
        </text>
      )}
    </g>
  );
}

export function Edges() {
  const editor = useEditor();
  const { graph, findings, answers } = editor.store;
  const { edges, byName } = graph.value;
  const [boxes, bends, overlay] = [editor.boxes.value, editor.bends.value, editor.overlay.value];
  const viewport = edges.length > FEW_EDGES && editor.camera.surroundings.value;
  const separated = new Set(answers.value.separated);
  const cards = overlay.factors && !viewport ? [...boxes.values()] : [];
  const cut: EdgeMark = { tone: "action", dashed: true, label: t("cut") };
  const between = (from: string, to: string) => {
    const ends = { from: boxes.get(from) as Box, to: boxes.get(to) as Box };
    return ends.from && ends.to && ends;
  };
  return (
    <svg class="pgmw-edges" aria-hidden="true">
      {overlay.factors?.map((scope) => (
        <Factor key={scope} boxes={scope.flatMap((name) => boxes.get(name) ?? [])} cards={cards} />
      )) ??
        edges.map((edge, at) => {
          const ends = between(edge.from, edge.to);
          const bend = bends[at] ?? 0;
          if (
            !ends ||
            (viewport && !overlaps(around([ends.from, ends.to]), viewport, Math.abs(bend)))
          ) {
            return null;
          }
          const key = edgeKey(parentName(edge), edge.to);
          const mark =
            overlay.edges?.get(key) ??
            overlay.edges?.get(edgeKey(edge.to, edge.from)) ??
            (findings.value.get(edge.to)?.kind === "do" ? cut : undefined);
          if (mark?.hidden) return null;
          const faded =
            !mark && (overlay.fadeOthers || separated.has(edge.from) || separated.has(edge.to));
          return (
            <Edge
              key={key}
              {...ends}
              {...{ bend, edge, mark, faded }}
              directed={edge.directed}
              lag={edge.lag}
              informs={byName.get(edge.to)?.type === "options"}
            />
          );
        })}
      {overlay.extraEdges?.map((mark) => {
        const ends = between(mark.from, mark.to);
        const key = `extra-${edgeKey(mark.from, mark.to)}`;
        return ends && <Edge key={key} {...ends} bend={mark.bend ?? 30} directed mark={mark} />;
      })}
    </svg>
  );
}

function Factor({ boxes, cards }: { boxes: Box[]; cards: Box[] }) {
  if (!boxes.length) return null;
  const centres = boxes.map(centreOf);
  const [x, middle] =
    boxes.length > 1
      ? [0, 1].map((axis) => centres.reduce((total, at) => total + at[axis], 0) / boxes.length)
      : [boxes[0].x + boxes[0].width + 14, boxes[0].y - 14];
  // The square would be hidden under a card, so it goes just below it.
  const cover = cards.find((card) => overlaps(card, boxAt([x, middle]), 4));
  const y = cover ? cover.y + cover.height + 18 : middle;
  return (
    <g class="pgmw-edge pgmw-factor">
      <path class="pgmw-line" d={centres.map((centre) => `M${x} ${y}L${centre}`).join("")} />
      <rect class="pgmw-head" x={x - 7} y={y - 7} width={14} height={14} rx={2} />
    </g>
  );
}

/** Drawn over the cards: the edges of the node under the pointer, and the edge being drawn. */
export function RaisedEdges() {
  const editor = useEditor();
  const { edges, kind, byName } = editor.store.graph.value;
  const [boxes, linking, picked] = [
    editor.boxes.value,
    editor.linking.value,
    editor.selectedEdge.value,
  ];
  const { edges: marked, factors } = editor.overlay.value;
  const hovered = linking || marked?.size || factors ? null : editor.hovered.value;
  const isPicked = (edge: GraphEdge) =>
    edge.from === picked?.from && edge.to === picked.to && edge.lag === picked.lag;
  const raised = edges.flatMap((edge, at) => {
    const [from, to] = [boxes.get(edge.from), boxes.get(edge.to)];
    const isCut = editor.store.findings.value.get(edge.to)?.kind === "do";
    const wanted = isPicked(edge) || (!isCut && (edge.from === hovered || edge.to === hovered));
    const bend = editor.bends.value[at] ?? 0;
    const informs = byName.get(edge.to)?.type === "options";
    return wanted && from && to
      ? [{ edge, shape: { from, to, bend, directed: edge.directed, informs, lag: edge.lag } }]
      : [];
  });
  const chosen = raised.find(({ edge }) => isPicked(edge));
  const draft = editor.newNode.value;
  const start = boxes.get(linking?.from ?? draft?.parent ?? "");
  const target =
    linking && (linking.to ? linking.over : (editor.hovered.value ?? editor.current.value?.name));
  const end = draft
    ? { x: draft.at[0], y: draft.at[1], width: start?.width ?? 0, height: 56 }
    : (boxes.get(target ?? "") ?? (linking?.to && boxAt(linking.to)));
  const directed = kind !== "markov_net" && !editor.drawsUndirected.value;
  return (
    <>
      <svg class="pgmw-edges pgmw-raised" aria-hidden="true">
        {raised.slice(0, FEW_EDGES).map(({ edge, shape }) => (
          <Edge key={edgeKey(parentName(edge), edge.to)} {...shape} mark={SELECTED} />
        ))}
        {marked && !factors && marked.size <= FEW_EDGES && <MarkedEdges marked={marked} />}
        {start &&
          end &&
          (start !== end || kind === "dynamic_net" || (kind === "bayes_net" && linking?.to)) && (
            <Edge
              from={start}
              to={end}
              bend={start === end ? 30 : 0}
              directed={directed}
              mark={{ ...SELECTED, dashed: true }}
            />
          )}
      </svg>
      {chosen && <EdgeButtons edge={chosen.edge} shape={chosen.shape} />}
    </>
  );
}

/** Marked edges again, on top, so that badges do not hide their heads nor cards their lines. */
function MarkedEdges({ marked }: { marked: Map<string, EdgeMark> }) {
  const editor = useEditor();
  const [boxes, bends] = [editor.boxes.value, editor.bends.value];
  return editor.store.graph.value.edges.map(({ from, to, directed }, at) => {
    const mark = marked.get(edgeKey(from, to)) ?? marked.get(edgeKey(to, from));
    const [tail, head] = [boxes.get(from), boxes.get(to)];
    if (!mark || mark.hidden || !tail || !head) return null;
    const shape = edgeShape(tail, head, bends[at] ?? 0, directed && !mark.undirected);
    return (
      <g key={at} data-tone={mark.tone}>
        <path
          class="pgmw-raised-line"
          data-broken={mark.dashed || undefined}
          d={shape.line}
          style={widthOf(mark)}
        />
        <path class="pgmw-raised-head" d={shape.head} style={widthOf(mark)} />
      </g>
    );
  });
}

function EdgeButtons({ edge, shape }: { edge: GraphEdge; shape: EdgeProps }) {
  const editor = useEditor();
  const [x, y] = edgeShape(shape.from, shape.to, shape.bend, false).middle;
  const redraw = (operation: "reverse_edge" | "switch_edge") => () => {
    editor.bridge.edit(operation, { first: parentName(edge), second: edge.to });
    editor.selectedEdge.value = null;
  };
  const { kind, edges } = editor.store.graph.value;
  /** The next lag in one direction that no other arrow of this pair has. */
  const nextLag = (by: number) => {
    const taken = edges.flatMap(({ from, to, lag }) =>
      from === edge.from && to === edge.to ? lag : [],
    );
    let lag = edge.lag;
    while (taken.includes(lag)) lag += by;
    return lag;
  };
  const setLag = async (lag: number) => {
    const args = { first: edge.from, second: edge.to, lag: edge.lag, new: lag };
    if (await editor.bridge.edit("set_lag", args)) editor.selectedEdge.value = { ...edge, lag };
  };
  const isLoop = edge.from === edge.to;
  const scale = 1 / editor.camera.transform.value.k;
  return (
    <div
      class="pgmw-edge-buttons"
      style={`left:${x}px;top:${y}px;scale:${scale}`}
      data-lag={edge.lag || undefined}
    >
      {(kind === "dynamic_net" ||
        (kind === "bayes_net" &&
          !editor.store.hasNumbers.value &&
          !editor.store.timeline.value)) && (
        <span class="pgmw-row pgmw-tight">
          <span class="pgmw-hint">{t("Lag")}</span>
          <Button
            icon="minus"
            label={t("Shorter lag")}
            disabled={nextLag(-1) < Number(isLoop)}
            onClick={() => setLag(nextLag(-1))}
          />
          <TextField
            label={t("Lag")}
            value={String(edge.lag)}
            onCommit={(text) => /^\d{1,9}$/.test(text) && setLag(Number(text))}
          />
          <Button icon="add" label={t("Longer lag")} onClick={() => setLag(nextLag(1))} />
        </span>
      )}
      {edge.directed && !isLoop && (
        <Button icon="reverse" label={t("Reverse the edge")} onClick={redraw("reverse_edge")} />
      )}
      {kind === "chain_graph" && (
        <Button onClick={redraw("switch_edge")}>
          {edge.directed ? t("Make a line") : t("Make an arrow")}
        </Button>
      )}
      <Button
        icon="trash"
        label={t("Delete the edge")}
        onClick={() => act.deleteSelection(editor)}
      />
    </div>
  );
}
