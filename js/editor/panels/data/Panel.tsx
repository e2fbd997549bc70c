/** The Data panel: its views, and the first of them, which scores and searches graphs. */

import { useEffect, useState } from "preact/hooks";
import type { GraphScore, LastSearch, SearchSettings, SentMove } from "../../../generated/protocol";
import { fixed } from "../../../learning/numbers";
import { Button, Select } from "../../../shared/controls";
import { t, tLater, tn, tx } from "../../../shared/messages";
import { Answered } from "../../../shared/Status";
import { useRemembered } from "../../../workspace/memory";
import { chooseFile } from "../../files";
import { useEditor, useOverlay } from "../../state";
import { dataOf, useData } from "./answers";
import { useBootstrap } from "./bootstrap";
import { Cases } from "./Cases";
import { useScored } from "./checking";
import { Constraints, Gain, Suggestions } from "./Edits";
import { presentMarks, replayMarks } from "./marks";
import { Reading, TableNotes } from "./Reading";
import { Replay } from "./Replay";
import { Strength } from "./Strength";
import { Tests } from "./Tests";
import { Validation } from "./Validation";
import "./data.css";

export function Panel() {
  const editor = useEditor();
  const data = dataOf(editor).value;
  if (data?.rows) return <Views key={data.rows} />;
  return (
    <>
      <span>
        {data?.name
          ? tx(
              "This network was linked to {table}, and saved work holds no rows. Open the data again to go on, with the same pins, bans and settings.",
              { table: <b>{data.name}</b> },
            )
          : t(
              "This network was linked to a table, and saved work holds no rows. Open the data again to go on, with the same pins, bans and settings.",
            )}
      </span>
      <div class="pgmw-row">
        <Button look="primary" onClick={() => chooseFile(editor, "open_data")}>
          {t("Open data…")}
        </Button>
      </div>
    </>
  );
}

const VIEWS = {
  learn: [tLater("Learn"), Learning],
  cases: [tLater("Cases"), Cases],
  validation: [tLater("Validate"), Validation],
  tests: [tLater("Test"), Tests],
  strength: [tLater("Strength"), Strength],
} as const;
type View = keyof typeof VIEWS;

function Views() {
  const { answers } = useEditor().store;
  const [first] = useState<View>(answers.peek().case ? "cases" : "learn");
  const [view, setView] = useRemembered<View>("data_view", first);
  const Shown = VIEWS[view][1];
  return (
    <>
      <div class="pgmw-data-views">
        {Object.entries(VIEWS).map(([id, [title]]) => (
          <Button key={id} pressed={id === view} onClick={() => setView(id as View)}>
            {title()}
          </Button>
        ))}
      </div>
      <Shown />
    </>
  );
}

function Learning() {
  const editor = useEditor();
  const { bridge } = editor;
  const { edges, shape } = editor.store.graph.value;
  const report = useData("data_report", {});
  const [judged, preparing] = useScored("graph_score");
  const search = useData("last_search", {});
  const [hovered, hover] = useState<SentMove | null>(null);
  const [replayed, replay] = useState<number | null>(null);
  const bootstrap = useBootstrap(report.value?.unreached);
  useEffect(() => {
    hover(null);
    replay(null);
  }, [shape]);
  const isReplaying = replayed !== null && search.value;
  useOverlay(
    () =>
      isReplaying
        ? replayMarks(edges, search.value as LastSearch, replayed)
        : presentMarks(
            edges,
            report.value,
            judged.value?.undetermined ?? [],
            bootstrap.shown,
            hovered,
            bootstrap.pointed,
          ),
    [
      edges,
      report.value,
      judged.value,
      search.value,
      bootstrap.shown,
      bootstrap.pointed,
      hovered,
      replayed,
    ],
  );
  const known = report.value;
  if (!known) return <Answered answer={report}>{() => null}</Answered>;
  if (isReplaying) return <Replay search={search.value as LastSearch} at={replayed} go={replay} />;
  const { settings } = known;
  const set = (change: Partial<SearchSettings>) =>
    bridge.edit("set_learning", { ...settings, ...change });
  const cannotSearch = judged.error !== undefined;
  return (
    <>
      <Reading report={known} onPrior={(prior) => set({ prior })} />
      <TableNotes report={known} />
      <div class="pgmw-row pgmw-data-score">
        <Select
          label={t("Score")}
          value={settings.score}
          options={known.scores}
          onChange={(score) => set({ score })}
        />
        {judged.value && <Score {...judged.value} stale={judged.stale} />}
      </div>
      {preparing}
      <Answered answer={judged}>
        {({ moves }) => <Suggestions moves={moves} stale={judged.stale} hover={hover} />}
      </Answered>
      <div class="pgmw-row pgmw-wrap">
        <Button look="primary" disabled={cannotSearch} onClick={() => bridge.edit("search")}>
          {t("Search from here")}
        </Button>
        {!!search.value?.moves.length && (
          <Button look="outlined" icon="play" onClick={() => replay(0)}>
            {t("Replay")}
          </Button>
        )}
        <div class="pgmw-row">
          <Select
            label={t("Search method")}
            value={settings.method}
            options={[
              ["order", t("Order search")],
              ["hc", t("Hill climbing")],
              ["tabu", t("Tabu search")],
            ]}
            onChange={(method) => set({ method })}
          />
          <Select
            label={t("Most parents")}
            value={String(settings.max_parents ?? "")}
            placeholder={t("No parent limit")}
            options={[...new Set([1, 2, 3, 4, 5, settings.max_parents ?? 1])].map(
              (n) => [`${n}`, t("Parents ≤ {count}", { count: n })] as const,
            )}
            onChange={(most) => set({ max_parents: most ? Number(most) : null })}
          />
        </div>
      </div>
      <Constraints report={known} />
      <div class="pgmw-stack">
        {!cannotSearch && <span class="pgmw-heading">{t("How far to trust it")}</span>}
        {!!judged.value?.undetermined.length && (
          <span class="pgmw-hint">
            {tn(
              "The data cannot settle the direction of {count} edge (dashed, or ⇅): a graph with such an edge turned round fits just as well.",
              "The data cannot settle the direction of {count} edges (dashed, or ⇅): a graph with such an edge turned round fits just as well.",
              judged.value.undetermined.length,
            )}
          </span>
        )}
        {judged.value?.remarks.map((remark) => (
          <span key={remark} class="pgmw-hint">
            {remark}
          </span>
        ))}
        {!cannotSearch && bootstrap.controls}
        {judged.value?.filled && (
          <span class="pgmw-hint">
            {t("Graphs are scored on one copy of the data whose gaps were filled by random draws.")}
          </span>
        )}
      </div>
    </>
  );
}

function Score({ score, change, stale }: GraphScore & { stale: boolean }) {
  return (
    <span class={`pgmw-row pgmw-grow ${stale ? "pgmw-stale" : ""}`} role="status">
      <b class="pgmw-grow" title={t("Higher is better")} data-score={score}>
        {fixed(score)}
      </b>
      {change !== null && <Gain gain={change} title={t("Since the last change of the graph")} />}
    </span>
  );
}
