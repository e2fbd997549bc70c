/** The dock's controls for time: whether nodes are in it, and which of a node's tables is open. */
import { useLayoutEffect } from "preact/hooks";
import { Button } from "../../shared/controls";
import { t } from "../../shared/messages";
import type { GraphNode } from "../../workspace/graph";
import { dropTypeAhead } from "../actions";
import { useEditor } from "../state";

export function TimePicker({ names }: { names: readonly string[] }) {
  const { bridge, store } = useEditor();
  const { kind, byName } = store.graph.value;
  if (kind !== "dynamic_net" && (kind !== "bayes_net" || store.hasNumbers.value)) return null;
  const choices = [
    [false, t("Static"), t("It keeps one state through all steps")],
    [true, t("In time"), t("It has a state at each step")],
  ] as const;
  return (
    <div class="pgmw-row pgmw-tight pgmw-kinds" role="group" aria-label={t("Time")}>
      {choices.map(([isInTime, title, meaning]) => (
        <Button
          key={title}
          label={meaning}
          pressed={names.every((name) => byName.get(name)?.inTime === isInTime)}
          onClick={() => bridge.edit("set_in_time", { names, is_in_time: isInTime })}
        >
          {title}
        </Button>
      ))}
    </div>
  );
}

/** The first step of each of a node's tables. The last is its usual one. */
export function useFirstSteps({ name }: GraphNode): number[] {
  const { edges } = useEditor().store.graph.value;
  const lags = edges.flatMap(({ to, lag }) => (to === name ? lag : []));
  return [...new Set([0, ...lags])].sort((a, b) => a - b);
}

export function StepTabs(props: { node: GraphNode; open: number; choose(step: number): void }) {
  const { unfilledSteps } = useEditor().store.tables.value;
  const steps = useFirstSteps(props.node);
  if (steps.length < 2) return null;
  return (
    <span class="pgmw-row pgmw-tight" role="group" aria-label={t("Steps that the table serves")}>
      {steps.map((first, at) => {
        const last = steps[at + 1] - 1;
        return (
          <Button key={first} pressed={first === props.open} onClick={() => props.choose(first)}>
            {last === first
              ? t("Step {first}", { first })
              : last
                ? t("Steps {first}–{last}", { first, last })
                : t("From step {first}", { first })}
            {unfilledSteps.some(([name, step]) => name === props.node.name && step === first) && (
              <span class="pgmw-unfilled">?</span>
            )}
          </Button>
        );
      })}
      <span class="pgmw-divider" />
    </span>
  );
}

/** Stands for whatever only the template has, or with `isNeeded` only the unrolled graph. */
export function UnrollingHint({ isNeeded = false }) {
  const editor = useEditor();
  const { bridge } = editor;
  useLayoutEffect(() => void (isNeeded || dropTypeAhead(editor)), [editor.tableFocus.value]);
  return (
    <>
      <span class="pgmw-hint">
        {isNeeded
          ? t("This depends on which steps are meant, so it works on the unrolled graph.")
          : t("All steps share their tables, so they are edited with Unrolled switched off.")}
      </span>
      <Button look="outlined" onClick={() => bridge.edit("set_unrolled", { unrolled: isNeeded })}>
        {isNeeded ? t("Show the unrolled graph") : t("Edit the model")}
      </Button>
    </>
  );
}
