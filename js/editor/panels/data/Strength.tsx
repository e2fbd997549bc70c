/** Edges drawn by their strength: what the graph's score would lose without each. */

import { useState } from "preact/hooks";
import { signed } from "../../../learning/numbers";
import { grouped, t } from "../../../shared/messages";
import { Answered } from "../../../shared/Status";
import { edgeKey } from "../../../workspace/graph";
import type { EdgeMark } from "../../overlay";
import { useOverlay } from "../../state";
import { useScored } from "./checking";
import { Ends, Gain } from "./Edits";

const [THINNEST, THICKEST] = [1, 6];
const MOST_LISTED = 200;

/** Strengths differ by orders of magnitude, so widths follow their square roots. */
function markOf(strength: number, strongest: number): EdgeMark {
  if (strength <= 0) return { tone: "bad", dashed: true, width: 1.5 };
  const width = THINNEST + (THICKEST - THINNEST) * Math.sqrt(strength / strongest);
  return { tone: "accent", width };
}

export function Strength() {
  const [answer, preparing] = useScored("edge_strengths");
  const [pointed, point] = useState<string | null>(null);
  const current = answer.stale ? undefined : answer.value?.edges;
  useOverlay(() => {
    const edges = new Map<string, EdgeMark>();
    for (const [from, to, strength] of current ?? []) {
      const key = edgeKey(from, to);
      const mark = markOf(strength, current?.[0][2] ?? 0);
      // A number on every edge would hide the widths of the short ones.
      edges.set(
        key,
        key === pointed ? { ...mark, tone: "evidence", label: signed(strength) } : mark,
      );
    }
    return { edges };
  }, [current, pointed]);
  if (preparing) return preparing;
  return (
    <Answered answer={answer}>
      {({ score, edges, filled }) =>
        edges.length ? (
          <>
            <span>
              {t("An edge's strength is what the {score} score would lose without it.", { score })}
            </span>
            <Legend strongest={edges[0][2]} />
            <ul
              class="pgmw-data-shares"
              aria-label={t("Edge strength")}
              onPointerLeave={() => point(null)}
            >
              {edges.slice(0, MOST_LISTED).map(([from, to, strength]) => (
                <li
                  key={edgeKey(from, to)}
                  class="pgmw-row"
                  onPointerEnter={() => point(edgeKey(from, to))}
                >
                  <span class="pgmw-data-names">
                    <Ends pair={[from, to]} />
                  </span>
                  <Gain gain={strength} />
                </li>
              ))}
            </ul>
            {edges.length > MOST_LISTED && (
              <span class="pgmw-hint">
                {t("and {count} more", { count: grouped(edges.length - MOST_LISTED) })}
              </span>
            )}
            {filled && (
              <span class="pgmw-hint">
                {t(
                  "Graphs are scored on one copy of the data whose gaps were filled by random draws.",
                )}
              </span>
            )}
          </>
        ) : (
          <span class="pgmw-hint">{t("No edge joins two nodes that have columns yet.")}</span>
        )
      }
    </Answered>
  );
}

function Legend({ strongest }: { strongest: number }) {
  const top = Number(strongest.toPrecision(1));
  const samples = strongest > 0 ? [top, top / 4, top / 100] : [];
  return (
    <ul class="pgmw-data-legend" aria-label={t("Legend")}>
      {[...samples, 0].map((strength) => {
        const { tone, width, dashed } = markOf(strength, strongest);
        return (
          <li key={strength} class="pgmw-row">
            <svg width={36} height={10} data-tone={tone} aria-hidden="true">
              <path
                d="M0 5h36"
                stroke-width={width}
                stroke-dasharray={dashed ? "6 4" : undefined}
              />
            </svg>
            {strength ? signed(strength) : t("0 or less: not worth its parameters")}
          </li>
        );
      })}
    </ul>
  );
}
