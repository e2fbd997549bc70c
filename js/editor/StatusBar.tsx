/** The line under the canvas: the findings, the source, and the state of the kernel and the file. */
import { Button, Chip } from "../shared/controls";
import { classes, fromLog } from "../shared/format";
import { enumerated, t, tn } from "../shared/messages";
import { KernelStatus } from "../shared/Status";
import {
  CaseChip,
  EvidenceProbability,
  ExpectedUtility,
  FindingChip,
} from "../workspace/FindingList";
import { describeFinding } from "../workspace/findings";
import { SaveState } from "../workspace/Saving";
import { stepTitle } from "../workspace/time/steps";
import { fillNext, openTable } from "./actions";
import { SourceChip } from "./SourceChip";
import { useEditor } from "./state";

const MOST_CHIPS = 3;

export function StatusBar() {
  const editor = useEditor();
  const { bridge, store } = editor;
  const { findings, source, logPartition, time, case: row } = store.answers.value;
  const { nodes, edges, kind } = store.graph.value;
  const retract = (names: string[] | null) => bridge.edit("retract", { names });
  const { unfilled } = store.tables.value;
  const shownEquation = editor.isDockOpen.value && editor.current.value?.name;
  const waiting = editor.unappliedEquations.value.filter((name) => name !== shownEquation);
  return (
    <div class="pgmw-status pgmw-row">
      {kind === "dynamic_net" && nodes.length > 0 && (
        <b>{stepTitle(store.timeline.value, time?.step ?? 0)}</b>
      )}
      {row ? (
        <CaseChip />
      ) : findings.length > MOST_CHIPS ? (
        <Chip
          tone="evidence"
          removeLabel={t("Retract all")}
          onRemove={() => retract(time && findings.map(({ name }) => name))}
        >
          {tn("{count} finding", "{count} findings", findings.length)}
        </Chip>
      ) : (
        findings.map((finding) => (
          <FindingChip key={finding.name} name={finding.name} text={describeFinding(finding)} />
        ))
      )}
      <EvidenceProbability />
      <SourceChip />
      {!findings.length && !row && source === null && nodes.length > 0 && (
        <span class="pgmw-hint pgmw-ellipsis">
          {store.hasNumbers.value
            ? t("Click or drag on a curve to set a value. Drag a bracket inward for a range.")
            : edges.length
              ? t("Click a state to observe it, or drag its bar. Click a name to edit its table.")
              : t("Drag the dot under a node to another node to draw an edge.")}
        </span>
      )}
      <span class="pgmw-grow" />
      <ExpectedUtility />
      {kind === "markov_net" && logPartition !== null && (
        <span
          class={classes(store.isChanging.value && "pgmw-stale")}
          title={t("The partition function")}
        >
          Z = <b>{fromLog(logPartition)}</b>
        </span>
      )}
      {editor.typeAhead.text && bridge.kernel.value !== "ready" && (
        <span>{t("Typed ahead: {text}", { text: editor.typeAhead.text })}</span>
      )}
      {editor.unapplied.value.length > 0 && (
        <Button look="outlined" onClick={() => fillNext(editor)}>
          {t("Rows not applied: {names}", { names: enumerated(editor.unapplied.value) })}
        </Button>
      )}
      {waiting.length > 0 && (
        <Button look="outlined" onClick={() => openTable(editor, waiting[0])}>
          {t("Equations not applied: {names}", { names: enumerated(waiting, 3) })}
        </Button>
      )}
      {unfilled.length > 0 && (
        <Button
          label={t("Go to the next table that has default rows")}
          shortcut="U"
          onClick={() => fillNext(editor)}
        >
          {tn("{count} table to fill", "{count} tables to fill", unfilled.length)}
        </Button>
      )}
      <SaveState />
      <KernelStatus />
    </div>
  );
}
