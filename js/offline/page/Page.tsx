/** A saved page: its title, its tools, the graph or a form, and the findings. */
import type { ReadonlySignal } from "@preact/signals";
import { useState } from "preact/hooks";
import { Search } from "../../editor/Search";
import { SourceChip } from "../../editor/SourceChip";
import { useEditor } from "../../editor/state";
import type { ExportedModel, SavedPage, SentFinding } from "../../generated/protocol";
import { Button, Select } from "../../shared/controls";
import { decimal } from "../../shared/format";
import { enumerated, t, tn } from "../../shared/messages";
import { Banner, Notice } from "../../shared/Status";
import { EvidenceProbability, FindingChip } from "../../workspace/FindingList";
import { describeFinding } from "../../workspace/findings";
import type { GraphNode } from "../../workspace/graph";
import { Problem } from "../../workspace/Problem";
import type { Finding } from "../evidence";
import { fragmentOf } from "./address";
import { Details } from "./Details";
import { Form, List } from "./Form";
import { Graph } from "./Graph";
import { useBeforePrint } from "./printing";
import "../../editor/editor.css";
import "./page.css";

/** On a screen narrower than this, a graph's numbers are too small to read. */
const LEAST_GRAPH_WIDTH = 600;
const MOST_CHIPS = 8;
/** A network of more nodes than this gets a search box. */
const FEW_NODES = 12;

interface PageProps {
  page: SavedPage;
  /** Why the findings in the address were not used. */
  linkFault: ReadonlySignal<string | null>;
}

export function Page({ page: { title, comment, form, model }, linkFault }: PageProps) {
  const { store, bridge, byForce } = useEditor();
  const { names } = store.graph.value;
  const { unfilled } = store.tables.value;
  const [isList, setList] = useState(window.innerWidth < LEAST_GRAPH_WIDTH);
  const isPrinting = usePrinting();
  const canForce = model.refusedActions.length < names.length && !form;
  return (
    <div
      class="pgmw-page"
      data-view={form ? "form" : isList ? "list" : "graph"}
      data-stale={store.isStale.value}
      data-working={bridge.pending.value.length > 0}
    >
      <header>
        <div class="pgmw-page-title">
          <h1>{title}</h1>
          {comment && <p>{comment}</p>}
        </div>
        <div class="pgmw-row pgmw-wrap pgmw-page-tools" role="toolbar" aria-label={title}>
          {!form && !isList && names.length > FEW_NODES && <Search />}
          <ScenarioMenu model={model} />
          {canForce && (
            <Button
              look="outlined"
              label={t("A click sets a state by force, which cuts it off from its causes")}
              pressed={byForce.value}
              onClick={() => (byForce.value = !byForce.value)}
            >
              {t("Set by do")}
            </Button>
          )}
          {!form && (
            <Button look="outlined" onClick={() => setList(!isList)}>
              {isList ? t("Show the graph") : t("Show a list")}
            </Button>
          )}
          <Button look="outlined" onClick={() => window.print()}>
            {t("Print")}
          </Button>
        </div>
      </header>
      <main>
        {form ? <Form {...form} /> : isList ? <List names={names} opens /> : <Graph />}
        {!form && <Details model={model} />}
      </main>
      <footer>
        {linkFault.value && (
          <Banner tone="error">
            <span>{linkFault.value}</span>
          </Banner>
        )}
        {unfilled.length > 0 && (
          <Banner tone="warning">
            <span>
              {t(
                "These nodes are not fully filled in, so the answers rest on default numbers: {names}.",
                { names: enumerated(unfilled, 8) },
              )}
            </span>
          </Banner>
        )}
        <Notice />
        <Problem />
        <Findings model={model} most={isPrinting ? Infinity : MOST_CHIPS} hasBars={!form?.inputs} />
      </footer>
      {isPrinting && !form && !isList && <List names={names} />}
    </div>
  );
}

function usePrinting(): boolean {
  const [isPrinting, setPrinting] = useState(false);
  useBeforePrint(() => {
    setPrinting(true);
    return () => setPrinting(false);
  });
  return isPrinting;
}

/** The findings that a reader can change. A form that was solved ahead may have others, fixed. */
function useOwnFindings(model: ExportedModel): Finding[] {
  const { findings } = useEditor().store.answers.value;
  return findings.slice(model.answers.findings.length) as Finding[];
}

function ScenarioMenu({ model }: { model: ExportedModel }) {
  const [{ scenarios }, own] = [model, useOwnFindings(model)];
  const { bridge, store } = useEditor();
  if (!scenarios.length) return null;
  const nodeOf = (name: string) => store.graph.value.byName.get(name) as GraphNode;
  const keyOf = (findings: Finding[]) => fragmentOf({ findings, source: null }, nodeOf);
  const present = keyOf(own);
  return (
    <Select
      label={t("Scenario")}
      value={scenarios.find(([, findings]) => keyOf(findings) === present)?.[0] ?? ""}
      placeholder={t("Choose a scenario…")}
      options={scenarios.map(([name]) => name)}
      onChange={(name) => name && bridge.edit("apply_scenario", { name })}
    />
  );
}

/** A reader has no panel of likelihoods, so a chip gives the numbers. */
function inFull(finding: SentFinding): string {
  if (!("values" in finding)) return describeFinding(finding);
  const numbers = enumerated(finding.values.map((value) => decimal(value)));
  return `${describeFinding(finding)} (${numbers})`;
}

function Findings({
  model,
  most,
  hasBars,
}: {
  model: ExportedModel;
  most: number;
  hasBars: boolean;
}) {
  const editor = useEditor();
  const [fixed, findings] = [model.answers.findings, useOwnFindings(model)];
  const retract = (names: string[] | null) => editor.bridge.edit("retract", { names });
  return (
    <div class="pgmw-row pgmw-wrap pgmw-page-findings">
      {fixed.length > 0 ? (
        <span>{t("Given: {findings}", { findings: enumerated(fixed.map(inFull)) })}</span>
      ) : (
        !findings.length && <span>{t("No findings")}</span>
      )}
      {findings.slice(-most).map((finding) => (
        <FindingChip key={finding.name} name={finding.name} text={inFull(finding)} />
      ))}
      {findings.length > most && (
        <span>{tn("and {count} more", "and {count} more", findings.length - most)}</span>
      )}
      {findings.length > 1 && <Button onClick={() => retract(null)}>{t("Retract all")}</Button>}
      <EvidenceProbability />
      <SourceChip />
      {!findings.length && hasBars && (
        <span class="pgmw-hint">
          {t("Click a state to observe it, or drag its bar for soft evidence.")}
        </span>
      )}
    </div>
  );
}
