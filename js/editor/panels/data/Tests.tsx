/** The independences that the graph implies and the data contradict, drawn as missing edges. */

import { useState } from "preact/hooks";
import type { MissingEdge } from "../../../generated/protocol";
import { shortList } from "../../../independence/Statement";
import { Button } from "../../../shared/controls";
import { grouped, paragraph, t, tn } from "../../../shared/messages";
import { edgeKey } from "../../../workspace/graph";
import { useEditor, useOverlay } from "../../state";
import { useExtraEdges } from "../edges";
import { arrow } from "./answers";
import { Finished, Remarks, useJob } from "./checking";
import { Ends } from "./Edits";

/** More would hide the graph. Any other is drawn while it is pointed at. */
const MOST_DRAWN = 10;

const keyOf = ({ pair }: MissingEdge) => edgeKey(...pair);

export function Tests() {
  const job = useJob("graph_tests", {});
  const [pointed, point] = useState<string | null>(null);
  const missing = (!job.stale && job.value?.result?.missing) || [];
  const edges = useExtraEdges(
    missing.map(({ pair }) => pair),
    { tone: "bad", dashed: true, undirected: true },
  );
  const extraEdges = edges.flatMap((edge, at) => {
    const numbered = { ...edge, label: String(at + 1) };
    if (keyOf(missing[at]) === pointed) return { ...numbered, tone: "accent" as const };
    return at < MOST_DRAWN ? numbered : [];
  });
  useOverlay(() => ({ extraEdges }), [JSON.stringify(extraEdges)]);
  return (
    <Finished job={job}>
      {({ verdict, summary: [headline, ...remarks], missing: listed, unlisted }) => (
        <>
          <b role="status" data-verdict={verdict}>
            {headline}
          </b>
          <span class="pgmw-hint">
            {verdict === "failed"
              ? paragraph(
                  t("One missing edge can fail several pairs, so add the first and look again."),
                  t(
                    "A test does not say which way an edge points, and a hidden cause fails it too.",
                  ),
                  listed.length > MOST_DRAWN &&
                    t("The first {count} are drawn.", { count: MOST_DRAWN }),
                )
              : t("A graph that was learned from these rows passes too easily.")}
          </span>
          <ol class="pgmw-data-shares" aria-label={t("Missing edges")}>
            {listed.map((each, at) => (
              <li
                key={keyOf(each)}
                class="pgmw-data-missing"
                onPointerEnter={() => point(keyOf(each))}
                onPointerLeave={() => point(null)}
                onFocusIn={() => point(keyOf(each))}
                onFocusOut={() => point(null)}
              >
                <span class="pgmw-data-gain" data-tone="bad">
                  {at + 1}
                </span>
                <Failure {...each} stale={job.stale} />
              </li>
            ))}
          </ol>
          {unlisted > 0 && (
            <span class="pgmw-hint">{t("and {count} more", { count: grouped(unlisted) })}</span>
          )}
          <Remarks lines={remarks} />
        </>
      )}
    </Finished>
  );
}

function Failure({ pair, given, adjusted, rows, arrows, stale }: MissingEdge & { stale: boolean }) {
  const { bridge } = useEditor();
  const p = adjusted < 1e-300 ? "p < 1e-300" : `p = ${adjusted.toExponential(1)}`;
  return (
    <div class="pgmw-data-names">
      <b>
        <Ends pair={pair} sign="–" />
      </b>
      <div class="pgmw-hint">
        {paragraph(
          given.length
            ? t("The graph makes them independent given {names}.", { names: shortList(given) })
            : t("The graph makes them independent."),
          tn(
            "In {count} row they are not (adjusted {p}).",
            "In {count} rows they are not (adjusted {p}).",
            rows,
            { p },
          ),
        )}
      </div>
      <div class="pgmw-row pgmw-wrap">
        {arrows.map(([first, second]) => (
          <Button
            key={first}
            look="outlined"
            disabled={stale}
            onClick={() => bridge.edit("add_edge", { first, second })}
          >
            {t("Add {edge}", { edge: arrow([first, second]) })}
          </Button>
        ))}
      </div>
    </div>
  );
}
