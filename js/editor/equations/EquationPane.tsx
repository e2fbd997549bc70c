/**
 * The selected node's equation. What is typed is previewed at once, and kept as a draft until it is
 * applied or reverted.
 */
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { EquationPreview } from "../../generated/protocol";
import { Button } from "../../shared/controls";
import { classes } from "../../shared/format";
import { listed, paragraph, t, tn } from "../../shared/messages";
import { isComposing } from "../../shared/pointer";
import type { GraphNode } from "../../workspace/graph";
import { useAnswer } from "../../workspace/store";
import { FormPicker, Proposal } from "../dock/Forms";
import { Neighbours } from "../dock/TablePane";
import { useEditor } from "../state";
import type { EquationDraft } from "./drafts";
import { EquationField } from "./EquationField";
import { Preview } from "./Preview";
import "./equations.css";

const PAUSE_MS = 150;

export function EquationPane({ node, tabs }: { node: GraphNode; tabs: ComponentChildren }) {
  const editor = useEditor();
  const { bridge, store, equationDrafts: drafts } = editor;
  const { name } = node;
  const { numbers, unfilled } = store.tables.value;
  const input = useRef<HTMLTextAreaElement>(null);
  const written = useAnswer("equation", { name }, numbers);
  const known = written.value;
  // What was applied stays on show until the kernel's copy has caught up with it.
  const [sent, setSent] = useState<EquationDraft & { numbers: number }>();
  const draft = drafts.all.value.get(name);
  const applied = sent?.numbers === numbers && written.stale ? sent : known;
  const { text = "", unit = "" } = draft ?? applied ?? {};
  const change = (to: EquationDraft) =>
    drafts.set(name, to.text === applied?.text && to.unit === applied.unit ? null : to);

  const paused = usePaused(text, !draft);
  const tried = useAnswer("try_equation", known ? { name, text: paused, unit: "" } : null, numbers);
  const isCurrent = !tried.stale && paused === text;
  const fault = isCurrent ? tried.value?.fault : undefined;
  const lastGood = useRef<EquationPreview>(undefined);
  if (tried.value?.answer) lastGood.current = tried.value;

  async function apply() {
    const typed = drafts.all.peek().get(name) ?? { text, unit };
    if (!(await bridge.edit("set_equation", { name, ...typed }))) {
      // The fault is shown under the text, with its place.
      if (fault && input.current) bridge.notice.value = null;
      return;
    }
    setSent({ ...typed, numbers: store.tables.peek().numbers });
    if (drafts.all.peek().get(name) === typed) drafts.set(name, null);
  }

  const wanted = editor.tableFocus.value;
  useLayoutEffect(() => {
    if (!known) return;
    editor.readyTable.value = name;
    if (wanted.count) {
      input.current?.focus({ preventScroll: true });
      input.current?.setSelectionRange(
        !draft && unfilled.includes(name) ? 0 : text.length,
        text.length,
      );
      editor.tableFocus.value = { count: 0 };
    }
    return () => {
      editor.readyTable.value = null;
    };
  }, [wanted, !known, name]);

  const [proposed, propose] = useState<string>();
  const note = fault?.reason ?? (isCurrent ? tried.error : undefined);
  const effects = draft && isCurrent && tried.value ? effectsOf(tried.value, node) : "";
  return (
    <div class="pgmw-table-pane pgmw-equation-pane">
      <div class="pgmw-row pgmw-wrap pgmw-table-tools">
        {tabs}
        <FormPicker {...{ node, propose }} />
        <Neighbours node={node} />
      </div>
      {known && (
        <div class="pgmw-equation-columns">
          <div class="pgmw-stack">
            <EquationField
              label={t("Equation of {name}", { name })}
              isApplied={!draft}
              fault={fault?.span}
              onInput={(typed) => change({ text: typed, unit })}
              onApply={apply}
              {...{ input, text, known }}
            />
            {proposed ? (
              <Proposal node={node} form={proposed} close={() => propose(undefined)} />
            ) : (
              <div class="pgmw-equation-note" role="status" data-faulty={!!note || undefined}>
                {note ?? (effects || hintFor(node))}
              </div>
            )}
            <div class="pgmw-row">
              {node.type !== "probabilities" && (
                <label class="pgmw-row pgmw-hint">
                  {t("Unit")}
                  <input
                    type="text"
                    class="pgmw-field pgmw-unit"
                    spellcheck={false}
                    value={unit}
                    data-committed={!draft || undefined}
                    onInput={(event) => change({ text, unit: event.currentTarget.value })}
                    onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && apply()}
                  />
                </label>
              )}
              <span class="pgmw-grow" />
              <Button disabled={!draft} onClick={() => drafts.set(name, null)}>
                {t("Revert")}
              </Button>
              <Button
                look="primary"
                label={t("Apply the equation")}
                shortcut="Enter"
                disabled={!!fault || !(draft || unfilled.includes(name))}
                onClick={apply}
              >
                {t("Apply")}
              </Button>
            </div>
          </div>
          <div class="pgmw-equation-preview" role="group" aria-label={t("Preview")}>
            <div class="pgmw-heading">
              {draft ? t("Preview, no evidence") : t("With no evidence")}
            </div>
            <div class={classes((!isCurrent || !!note) && "pgmw-stale")}>
              {lastGood.current && <Preview preview={lastGood.current} unit={unit} />}
            </div>
          </div>
        </div>
      )}
    </div>
  );
}

/** The text as it was when typing last paused. */
function usePaused(text: string, isAtOnce: boolean): string {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), isAtOnce ? 0 : PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  return isAtOnce ? text : paused;
}

function hintFor({ type }: GraphNode): string {
  if (type === "density") return t("A number, such as Normal(2 * Parent + 1, 0.5).");
  return type === "utility"
    ? t("A number, such as 100 if Parent == 'yes' else 0.")
    : t("A test such as Parent > 5, a chance such as Bernoulli(0.2), or a state in quotes.");
}

/** What applying the equation would do besides changing the node's numbers. */
function effectsOf(preview: EquationPreview, { name, states: before }: GraphNode): string {
  const { newParents = [], states = before, losses = [] } = preview;
  return paragraph(
    newParents.length > 0 &&
      tn(
        "This will draw an arrow from {names}.",
        "This will draw arrows from {names}.",
        newParents.length,
        { names: listed(newParents) },
      ),
    JSON.stringify(states) !== JSON.stringify(before) &&
      (states.length
        ? t("{name} will have the states {states}.", { name, states: listed(states) })
        : t("{name} will become a number.", { name })),
    losses.length > 0 && t("Once it is applied: {losses}", { losses: paragraph(...losses) }),
  );
}
