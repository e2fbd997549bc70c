/** The evidence in full: each finding's likelihoods and meaning, and the probability of it all. */

import { useState } from "preact/hooks";
import type { SentFinding } from "../generated/protocol";
import { Button, Chip, Select } from "../shared/controls";
import { classes, decimal, fromLog, sum, utility } from "../shared/format";
import { enumerated, grouped, paragraph, t, tLater, tn, tx } from "../shared/messages";
import { nodeControl } from "./dragging";
import { commitSetting, kindLabel, likelihoodOf, likelihoodSetting } from "./findings";
import type { GraphNode } from "./graph";
import { NumberField } from "./numbers/NumberField";
import { useStore } from "./store";

const MEANINGS = {
  observed: tLater("This is known for certain."),
  range: tLater("The number is known to lie in this range."),
  likelihood: tLater("How likely the report is under each state. It multiplies the prior."),
  target: tLater(
    "The posterior is held at the target, whatever else is observed (Jeffrey's rule).",
  ),
  do: tLater("Set by force, which cuts it off from its causes."),
};
const MOST_LISTED = 40;

export function FindingTag({ kind }: Pick<SentFinding, "kind">) {
  return (
    <span
      class="pgmw-tag"
      data-tone={kind === "do" ? "action" : "evidence"}
      title={MEANINGS[kind]()}
    >
      {kindLabel(kind)}
    </span>
  );
}

export function FindingChip({ name, text }: { name: string; text: string }) {
  const { bridge } = useStore();
  return (
    <Chip
      tone="evidence"
      removeLabel={t("Retract {name}", { name })}
      onRemove={() => bridge.edit("retract", { names: [name] })}
    >
      {text}
    </Chip>
  );
}

/** Says that the findings are a row of the data. Any view of the work can end that. */
export function CaseChip() {
  const { answers, bridge } = useStore();
  const shown = answers.value.case;
  return (
    shown && (
      <Chip
        tone="accent"
        removeLabel={t("Stop showing this row")}
        onRemove={() => bridge.edit("show_case", { row: null })}
      >
        {t("Row {row} of the data", { row: grouped(shown.row + 1) })}
      </Chip>
    )
  );
}

export function MadeTag() {
  return (
    <span class="pgmw-tag" data-tone="evidence" title={t("This decision is made.")}>
      {t("chosen")}
    </span>
  );
}

export function ExpectedUtility() {
  const store = useStore();
  const total = store.expectedUtility.value;
  return total === null ? null : (
    <span
      class={classes("pgmw-expected-utility", store.isStale.value && "pgmw-stale")}
      title={t("The expected total of all utilities, if every open decision is made for the best")}
    >
      {tx("Expected utility {value}", { value: <b>{utility(total)}</b> })}
    </span>
  );
}

export function EvidenceProbability() {
  const store = useStore();
  const { logEvidence, findings } = store.answers.value;
  const { byName } = store.graph.value;
  const seen = findings.filter(
    ({ kind, name }) => kind !== "do" && byName.get(name)?.type !== "options",
  );
  if (logEvidence === null || !seen.length) return null;
  const isSoft = seen.some(({ kind }) => kind === "likelihood");
  // With a likelihood above 1, the total is no probability.
  const isWeight = seen.some((each) => each.kind === "likelihood" && Math.max(...each.values) > 1);
  const value = <b>{fromLog(logEvidence)}</b>;
  if (seen.some((each) => "low" in each && each.kind === "observed")) {
    return (
      <span
        class={classes("pgmw-evidence-probability", store.isChanging.value && "pgmw-stale")}
        title={t("A density, unless every observed number has a probability of its own")}
      >
        {tx("Likelihood = {value}", { value })}
      </span>
    );
  }
  return (
    <span
      class={classes("pgmw-evidence-probability", store.isChanging.value && "pgmw-stale")}
      title={
        isWeight
          ? t("The weight of all the evidence, with the likelihoods at their present scale")
          : isSoft
            ? t("The probability of all the evidence, with the likelihoods at their present scale")
            : t("The probability of all the evidence")
      }
    >
      {isWeight ? tx("Total weight = {value}", { value }) : tx("P(evidence) = {value}", { value })}
    </span>
  );
}

export function FindingList() {
  const store = useStore();
  const { byName, names } = store.graph.value;
  const [findings, { time }] = [store.findings.value, store.answers.value];
  // A node stays listed once edited, or its sliders would vanish when its likelihoods are equal.
  const [opened, setOpened] = useState<string[]>([]);
  const listed = names.filter((name) => findings.has(name) || opened.includes(name));
  const retract = (gone: string[] | null) => {
    setOpened(gone ? opened.filter((name) => !gone.includes(name)) : []);
    store.bridge.edit("retract", { names: gone ?? (time && listed) });
  };
  return (
    <div class="pgmw-stack">
      <div class="pgmw-row">
        <span class="pgmw-heading pgmw-grow">
          {time && !time.unrolled
            ? t("Findings at step {step}", { step: time.step })
            : t("Findings")}
        </span>
        <Button disabled={!listed.length} onClick={() => retract(null)}>
          {time && !time.unrolled
            ? tn("Retract it", "Retract these", listed.length)
            : t("Retract all")}
        </Button>
      </div>
      {!listed.length && (
        <div class="pgmw-hint">
          {t("Click a state to observe it, or drag its bar for soft evidence.")}
        </div>
      )}
      {listed
        .slice(0, MOST_LISTED)
        .map((name) =>
          byName.get(name)?.type === "density" ? (
            <NumberFinding key={name} name={name} onRetract={() => retract([name])} />
          ) : (
            <FindingSliders
              key={name}
              node={byName.get(name) as GraphNode}
              finding={findings.get(name)}
              onTouch={() => opened.includes(name) || setOpened([...opened, name])}
              onRetract={() => retract([name])}
            />
          ),
        )}
      {listed.length > MOST_LISTED && (
        <div class="pgmw-hint">
          {tn(
            "{count} more finding is not listed.",
            "{count} more findings are not listed.",
            listed.length - MOST_LISTED,
          )}
        </div>
      )}
      <Select
        label={t("Add a likelihood")}
        value=""
        placeholder={t("Add a likelihood for…")}
        options={names.filter(
          (name) => !listed.includes(name) && byName.get(name)?.type === "probabilities",
        )}
        onChange={(name) => setOpened([...opened, name])}
      />
      {store.hasNumbers.value && (
        <Select
          label={t("Add a value or a range")}
          value=""
          placeholder={t("Add a value or a range for…")}
          options={names.filter(
            (name) => !listed.includes(name) && byName.get(name)?.type === "density",
          )}
          onChange={(name) => setOpened([...opened, name])}
        />
      )}
      <EvidenceProbability />
      <ExpectedUtility />
    </div>
  );
}

function NumberFinding({ name, onRetract }: { name: string; onRetract(): void }) {
  const { findings, equations } = useStore();
  const finding = findings.value.get(name);
  return (
    <div class="pgmw-finding" data-finding-of={name}>
      <div class="pgmw-row">
        <b class="pgmw-ellipsis pgmw-grow">{name}</b>
        {finding && <FindingTag kind={finding.kind} />}
        <Button icon="close" label={t("Retract {name}", { name })} onClick={onRetract} />
      </div>
      {finding && "among" in finding && finding.among.length > 0 ? (
        <div class="pgmw-row">{finding.text}</div>
      ) : (
        <div class="pgmw-row pgmw-number-finding">
          <NumberField name={name} />
          <span class="pgmw-hint">{equations.value.get(name)}</span>
        </div>
      )}
    </div>
  );
}

interface SlidersProps {
  node: GraphNode;
  finding?: SentFinding;
  onTouch(): void;
  onRetract(): void;
}

function FindingSliders({ node, finding, onTouch, onRetract }: SlidersProps) {
  const store = useStore();
  const { dragging } = store;
  const setting = dragging.setting.value;
  const isOwn = setting?.control.node === node.name && !setting.isShares;
  const values = isOwn ? setting.values : likelihoodOf(node, finding);
  const set = (at: number, value: number, done: boolean) => {
    const next = likelihoodSetting(node, values.with(at, value));
    onTouch();
    if (done) commitSetting(store, next);
    else dragging.show(next);
  };
  const kind = finding?.kind ?? "likelihood";
  return (
    <div
      class="pgmw-finding"
      data-finding-of={node.name}
      onPointerEnter={() => dragging.approach(nodeControl(node.name))}
      onFocusIn={() => dragging.approach(nodeControl(node.name))}
    >
      <div class="pgmw-row">
        <b class="pgmw-ellipsis pgmw-grow">{node.name}</b>
        {node.type === "options" ? <MadeTag /> : <FindingTag kind={kind} />}
        <Button icon="close" label={t("Retract {name}", { name: node.name })} onClick={onRetract} />
      </div>
      {finding && "state" in finding && (finding.kind === "do" || node.type === "options") ? (
        <div class="pgmw-row">{finding.state}</div>
      ) : (
        node.states.map((state, at) => (
          <div key={state} class="pgmw-likelihood">
            <span class="pgmw-ellipsis">{state}</span>
            <input
              type="range"
              class="pgmw-range"
              min={0}
              max={1}
              step={0.01}
              value={values[at]}
              aria-label={t("Likelihood of {name} = {state}", { name: node.name, state })}
              onInput={(event) => set(at, event.currentTarget.valueAsNumber, false)}
              onChange={(event) => set(at, event.currentTarget.valueAsNumber, true)}
              // A slider let go where it began fires no change.
              onPointerUp={() => {
                const now = dragging.setting.peek();
                if (String(now?.values) === String(likelihoodOf(node, finding)))
                  dragging.show(null);
              }}
            />
            <span>{decimal(values[at], 3)}</span>
            <Button
              icon="ban"
              label={t("Rule out {name} = {state}", { name: node.name, state })}
              pressed={values[at] === 0}
              disabled={values[at] > 0 && values[at] === sum(values)}
              onClick={() => set(at, values[at] === 0 ? Math.max(...values) : 0, true)}
            />
          </div>
        ))
      )}
      {kind !== "observed" && (
        <div class="pgmw-row pgmw-hint">
          {paragraph(
            finding?.kind === "target" &&
              t("Target ({values}), shown as its likelihood.", {
                values: enumerated(finding.values.map((value) => decimal(value))),
              }),
            MEANINGS[kind](),
          )}
        </div>
      )}
    </div>
  );
}
