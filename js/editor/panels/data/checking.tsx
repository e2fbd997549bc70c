/** What the views that check a model share: their target, and work that runs in the background. */

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Answer } from "../../../shared/latest";
import { t } from "../../../shared/messages";
import { Answered } from "../../../shared/Status";
import { followName, useRemembered } from "../../../workspace/memory";
import type { ArgumentsFor } from "../../../workspace/store";
import { useData } from "./answers";

const ASK_AGAIN_MS = 200;

/** Asks until the kernel's job has a result. After an edit, the kernel begins the job again. */
export function useJob<
  Q extends "surprising_cases" | "validation" | "graph_tests" | "scorer_ready",
>(question: Q, args: ArgumentsFor<Q> | null) {
  const [round, setRound] = useState(0);
  const answer = useData(question, args, round);
  const isRunning = answer.value?.result === null;
  useEffect(() => {
    if (!isRunning || answer.stale) return;
    const timer = setTimeout(() => setRound(round + 1), ASK_AGAIN_MS);
    return () => clearTimeout(timer);
  }, [answer.value, answer.stale]);
  return answer;
}

/** An answer that needs the scorer, and what to show while the kernel prepares that. */
export function useScored<Q extends "graph_score" | "edge_strengths">(question: Q) {
  const job = useJob("scorer_ready", {});
  const isReady = !!job.value?.result || job.error !== undefined;
  const answer = useData(question, isReady ? ({} as ArgumentsFor<Q>) : null);
  return [answer, !isReady && <Finished job={job}>{() => null}</Finished>] as const;
}

/** A job's result, or its progress. */
export function Finished<T>(props: {
  job: Answer<{ progress: number; result: T | null }>;
  children(result: T): ComponentChildren;
}) {
  const { value } = props.job;
  if (value?.result === null)
    return (
      <label class="pgmw-row pgmw-hint" aria-busy="true">
        {t("Working through the rows…")}
        <progress class="pgmw-grow" {...(value.progress ? { value: value.progress } : {})} />
      </label>
    );
  return <Answered answer={props.job}>{({ result }) => props.children(result as T)}</Answered>;
}

/** The node to predict, which the cases and the validation share, and those that could be it. */
export function useTarget() {
  const columns = useData("case_columns", {});
  const [chosen, setTarget] = useRemembered<string | null>("data_target", null, followName);
  const targets = columns.value?.targets ?? [];
  return { columns, targets, setTarget, target: targets.find((name) => name === chosen) ?? null };
}

export function Remarks({ lines }: { lines: readonly string[] }) {
  return (
    <>
      {lines.map((line) => (
        <span key={line} class="pgmw-hint">
          {line}
        </span>
      ))}
    </>
  );
}
