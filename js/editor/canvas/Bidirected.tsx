/** Hidden common causes, each drawn as a dashed arc with two heads in place of its card. */
import { Button } from "../../shared/controls";
import { t } from "../../shared/messages";
import { edgeKey } from "../../workspace/graph";
import * as act from "../actions";
import { useEditor } from "../state";
import { type Box, boxAt, centreOf, edgeShape, overlaps } from "./geometry";

const SHARES = [0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85];

/** The gentlest bend that passes behind the fewest cards. It is never 0, where an arrow may run. */
function bendBetween(from: Box, to: Box, cards: Box[]): number {
  const [[x1, y1], [x2, y2]] = [centreOf(from), centreOf(to)];
  const upward = x2 > x1 ? -1 : 1;
  const least = 125 + Math.hypot(x2 - x1, y2 - y1) / 12;
  const bends = [1, -1, 1.6, -1.6, 2.3, -2.3].map((times) => times * upward * least);
  const others = cards.filter((card) => card !== from && card !== to);
  const hits = bends.map((bend) => {
    const points = SHARES.map(edgeShape(from, to, bend, false).along).map(boxAt);
    return others.filter((card) => points.some((point) => overlaps(card, point, 12))).length;
  });
  return bends[hits.indexOf(Math.min(...hits))];
}

export function Bidirected() {
  const editor = useEditor();
  const [boxes, overlay] = [editor.boxes.value, editor.overlay.value];
  const cards = [...boxes.values()];
  return editor.store.places.value.bidirected.map(([name, one, other]) => {
    const [from, to] = [boxes.get(one), boxes.get(other)];
    if (!from || !to || boxes.has(name)) return null;
    const bend = bendBetween(from, to, cards);
    const [forth, back] = [edgeShape(from, to, bend, true), edgeShape(to, from, -bend, true)];
    const isSelected = editor.selected.value.includes(name);
    const mark = overlay.nodes?.get(name)?.tone ?? overlay.edges?.get(edgeKey(name, one))?.tone;
    const isCut = [one, other].some((end) => editor.store.findings.value.get(end)?.kind === "do");
    const [x, y] = forth.middle;
    const scale = isSelected && 1 / editor.camera.transform.value.k;
    return (
      <>
        <svg key={name} class="pgmw-edges" aria-hidden="true">
          <g
            class="pgmw-edge"
            data-bidirected={name}
            data-dashed
            data-tone={isSelected ? "accent" : isCut ? "action" : mark}
            data-faded={(overlay.fadeOthers && !mark) || undefined}
          >
            <path class="pgmw-line" d={forth.line} />
            <path class="pgmw-head" d={forth.head + back.head} />
            <path
              class="pgmw-hit"
              d={forth.line}
              onPointerDown={() => act.select(editor, [name])}
            />
            {isCut && (
              <text x={x} y={y}>
                {t("cut")}
              </text>
            )}
          </g>
        </svg>
        {isSelected && (
          <div class="pgmw-edge-buttons" style={`left:${x}px;top:${y}px;scale:${scale}`}>
            <Button
              icon="trash"
              label={t("Delete the edge")}
              onClick={() => act.deleteSelection(editor)}
            />
          </div>
        )}
      </>
    );
  });
}
