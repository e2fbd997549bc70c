/** Steps through the rows as evidence. The user's own evidence is back when this view closes. */

import { useEffect, useRef } from "preact/hooks";
import type { CaseReport, SentSurprise } from "../../../generated/protocol";
import { shortList } from "../../../independence/Statement";
import { Button, Select, TextField } from "../../../shared/controls";
import { clamp, hedged, percent, percentOf } from "../../../shared/format";
import { enumerated, grouped, t } from "../../../shared/messages";
import { Answered, Banner } from "../../../shared/Status";
import { useRemembered } from "../../../workspace/memory";
import { fillStyle } from "../../../workspace/StateBars";
import { sliceOf } from "../../../workspace/store";
import type { Overlay } from "../../overlay";
import { useEditor, useOverlay } from "../../state";
import { useData } from "./answers";
import { Finished, useJob, useTarget } from "./checking";

const MOST_IDENTIFIERS = 3;

export function Cases() {
  const { bridge, store } = useEditor();
  const shown = store.answers.value.case;
  const { columns, targets, target: chosen, setTarget } = useTarget();
  const target = shown ? shown.target : chosen;
  const rows = columns.value?.rows ?? 0;
  const [last, setLast] = useRemembered("data_row", 0);
  const row = shown?.row ?? clamp(last, 0, rows - 1);
  // Quick clicks count from the row that was last asked for, which the kernel may not show yet.
  const asked = useRef(row);
  if (!bridge.pending.value.length) asked.current = row;
  const show = async (next: number, name = target) => {
    asked.current = next;
    const isShown = await bridge.edit("show_case", { row: next, target: name });
    if (isShown) setLast(next);
    return isShown;
  };
  const step = (by: number) => () => show(clamp(asked.current + by, 0, rows - 1));
  const end = () => bridge.edit("show_case", { row: null });
  useEffect(
    () => () => {
      const isAsked = bridge.pending.peek().some(({ operation }) => operation === "show_case");
      if (store.answers.peek().case || isAsked) end();
    },
    [],
  );
  const goTo = (text: string) => {
    const digits = text.replaceAll(",", "");
    if (/^\d{1,12}$/.test(digits)) return show(Number(digits) - 1);
    bridge.complain(t("Type a row number from 1 to {last}.", { last: grouped(rows) }));
  };

  const report = useData("case_report", shown && { row: shown.row });
  const current = report.stale ? undefined : report.value;
  useOverlay(() => caseMarks(current, target), [current, target]);
  const surprises = useJob("surprising_cases", {});
  if (!columns.value) return <Answered answer={columns}>{() => null}</Answered>;
  return (
    <>
      <Select
        label={t("Target")}
        value={target ?? ""}
        placeholder={t("No target: observe every cell")}
        options={targets.map((name) => [name, t("Predict {name}", { name })] as const)}
        onChange={(name) => {
          setTarget(name || null);
          show(row, name || null);
        }}
      />
      <div class="pgmw-row pgmw-data-stepper">
        <Button
          icon="previous"
          label={t("Previous row")}
          disabled={!shown || row === 0}
          onClick={step(-1)}
        />
        <TextField
          label={t("Row")}
          placeholder={t("Row")}
          value={shown ? String(row + 1) : ""}
          onCommit={goTo}
        />
        <Button
          icon="next"
          label={t("Next row")}
          disabled={!!shown && row === rows - 1}
          onClick={shown ? step(1) : () => show(row)}
        />
        <span class="pgmw-hint">{t("of {count}", { count: grouped(rows) })}</span>
      </div>
      <div class="pgmw-row">
        <Button look={shown ? "outlined" : "primary"} onClick={shown ? end : () => show(row)}>
          {shown ? t("Back to my evidence") : t("Show row {row}", { row: grouped(row + 1) })}
        </Button>
      </div>
      {shown ? (
        <Answered answer={report}>
          {(value) => <Case report={value} target={value.row === row ? target : null} />}
        </Answered>
      ) : (
        <span class="pgmw-hint">
          {t("A row is shown in place of your evidence, which comes back when you leave.")}
        </span>
      )}
      <span class="pgmw-heading">{t("Most surprising rows")}</span>
      <Finished job={surprises}>
        {(found) => (
          <div class="pgmw-data-list">
            {found.map((each) => (
              <Button
                key={each.row}
                pressed={each.row === shown?.row}
                onClick={() => show(each.row)}
              >
                <Surprise {...each} />
              </Button>
            ))}
            <span class="pgmw-hint">
              {t("Each percentage is the probability of that cell, given the rest of its row.")}
            </span>
          </div>
        )}
      </Finished>
    </>
  );
}

function caseMarks(report: CaseReport | undefined, target: string | null): Overlay {
  const nodes: Overlay["nodes"] = new Map();
  for (const name of report?.gaps ?? []) nodes.set(name, { tone: "muted", badge: t("gap") });
  const [name, state] = report?.cells.find(([node]) => node === target) ?? [];
  if (name && state)
    nodes.set(name, { tone: "accent", state, badge: t("true: {state}", { state }) });
  return { nodes };
}

function Case({ report, target }: { report: CaseReport; target: string | null }) {
  const { row, line, identifiers, cells, gaps, conflict, isFitted } = report;
  return (
    <>
      {identifiers.slice(0, MOST_IDENTIFIERS).map(([column, cell]) => (
        <span key={column} class="pgmw-ellipsis" title={cell}>
          {`${column} = ${cell}`}
        </span>
      ))}
      {conflict.length > 0 && (
        <Banner tone="warning">
          <span>
            {t("Row {row} is impossible: the model rules out {cells}.", {
              row: grouped(row + 1),
              cells: shortList(conflict.map(([name, state]) => `${name} = ${state}`)),
            })}
          </span>
        </Banner>
      )}
      {target !== null && <Prediction name={target} truth={new Map(cells).get(target)} />}
      {target !== null && isFitted && (
        <span class="pgmw-hint">
          {t("Fitted tables have seen this row. Validate gives fairer scores.")}
        </span>
      )}
      {gaps.length > 0 && (
        <span class="pgmw-hint">
          {t("Gaps, which are not observed: {names}.", { names: shortList(gaps) })}
        </span>
      )}
      {line !== null && (
        <span class="pgmw-hint">{t("Line {line} of the file.", { line: grouped(line) })}</span>
      )}
    </>
  );
}

/** The target's posterior, with its true state marked. */
function Prediction({ name, truth }: { name: string; truth?: string }) {
  const { store } = useEditor();
  const node = store.graph.value.byName.get(name);
  const values = node && sliceOf(store.confirmed.value, node);
  const floor = store.floorOf(name);
  return (
    <div class="pgmw-data-prediction">
      <b>
        {truth === undefined
          ? t("This row has no value of {name}.", { name })
          : t("True value: {name} = {state}", { name, state: truth })}
      </b>
      {values &&
        node.states.map((state, at) => (
          <div
            key={state}
            class="pgmw-bar"
            data-true={state === truth || undefined}
            style={fillStyle(values[at])}
          >
            <span class="pgmw-ellipsis">
              {state === truth ? t("{state} (true)", { state }) : state}
            </span>
            <span class="pgmw-value">{hedged(percentOf(values, at, floor), floor)}</span>
          </div>
        ))}
    </div>
  );
}

function Surprise({ row, logLikelihood, cells }: SentSurprise) {
  const isImpossible = logLikelihood === null;
  const texts = cells.map(([name, state, chance]) =>
    isImpossible || !chance ? `${name} = ${state}` : `${name} = ${state} (${percent(chance)})`,
  );
  return (
    <>
      <b>{grouped(row + 1)}</b>
      <span class="pgmw-data-names">{enumerated(texts, 4)}</span>
      {isImpossible && (
        <span class="pgmw-data-gain" data-tone="bad">
          {t("impossible")}
        </span>
      )}
    </>
  );
}
