/** What these panels have in common. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { SentEntry, Wait } from "../../../generated/protocol";
import { Button, Select } from "../../../shared/controls";
import type { Answer } from "../../../shared/latest";
import { t } from "../../../shared/messages";
import { Answered, Banner } from "../../../shared/Status";
import { isDirected } from "../../../workspace/graph";
import {
  type ArgumentsFor,
  type Question,
  type ReplyTo,
  useQuestion,
  useStore,
} from "../../../workspace/store";
import { openTable } from "../../actions";
import type { Overlay } from "../../overlay";
import type { EditorState } from "../../state";
import { Hint } from "../parts";
import { bringIntoViewport } from "../viewport";
import type { Choice, Event } from "./choices";

export type NodeMarks = NonNullable<Overlay["nodes"]>;

export function Field(props: { label: string; children: ComponentChildren }) {
  return (
    <div class="pgmw-row pgmw-labelled">
      <span class="pgmw-hint">{props.label}</span>
      {props.children}
    </div>
  );
}

/** Chooses a variable, and for an event one of its states. */
export function ChoiceField(props: { label: string; choice: Choice | Event; options?: string[] }) {
  const { label, choice, options } = props;
  const { node, setName, lost } = choice;
  const every = useStore().graph.value.names;
  const names = options?.includes(node.name) ? options : every;
  return (
    <>
      <Field label={label}>
        <Select label={label} value={node.name} options={names} onChange={setName} />
        {"state" in choice && (
          <>
            =
            <Select
              label={t("{label} state", { label })}
              value={choice.state}
              options={node.states}
              onChange={choice.setState}
            />
          </>
        )}
      </Field>
      {lost && (
        <Hint>
          {t("{name} is no longer in the network, so this stands in for it.", { name: lost })}
        </Hint>
      )}
    </>
  );
}

/** A stretch of a `pgmw-track`, between two shares of its width. */
export function Span({ from = 0, to, tone }: { from?: number; to: number; tone: string }) {
  const style = { left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` };
  return from === to ? null : <i data-tone={tone} style={style} />;
}

interface CostlyAnswer<T> extends Answer<T> {
  /** The seconds that the kernel expects to need, if it has held back until it is told to go. */
  wait?: number;
  go(): void;
}

type CostlyQuestion = { [Q in Question]: Wait extends ReplyTo<Q> ? Q : never }[Question];

/** As `useQuestion`, for work that may be slow. The user's consent to wait lasts for one answer. */
export function useCostly<Q extends CostlyQuestion>(
  question: Q,
  args: ArgumentsFor<Q> | null,
): CostlyAnswer<Exclude<ReplyTo<Q>, Wait>> {
  const { numbers, findings } = useStore().answers.value;
  const key = JSON.stringify([args, numbers, findings]);
  const [allowed, allow] = useState("");
  const answer = useQuestion(question, args && { ...args, patient: allowed === key });
  const wait = (answer.value as Partial<Wait> | undefined)?.wait;
  const value = wait ? undefined : (answer.value as Exclude<ReplyTo<Q>, Wait>);
  return { ...answer, value, wait, go: () => allow(key) };
}

export function Costly<T>(props: {
  answer: CostlyAnswer<T>;
  children(value: T): ComponentChildren;
}) {
  const { wait, go, stale } = props.answer;
  if (!wait) return <Answered {...props} />;
  return (
    <Banner tone="info">
      <span>{t("This may keep the kernel busy for {seconds} s.", { seconds: wait })}</span>
      <Button look="outlined" disabled={stale} onClick={go}>
        {t("Work it out")}
      </Button>
    </Banner>
  );
}

export function ownerOf(entry: SentEntry): string {
  return entry.variables[entry.variables.length - 1];
}

export function openEntry(editor: EditorState, entry: SentEntry): void {
  const name = ownerOf(entry);
  const isPotential = !isDirected(editor.store.graph.peek().kind);
  bringIntoViewport(editor, [name]);
  openTable(editor, name, entry.cell, isPotential ? entry.variables : undefined);
}
