/** Seeing beside doing, whether observations can tell the effect, and the back-door sets. */

import { useLayoutEffect } from "preact/hooks";
import type { Identified, Role } from "../../../generated/protocol";
import { withArrows } from "../../../independence/Statement";
import { Button, Picker } from "../../../shared/controls";
import { percent } from "../../../shared/format";
import { listed, t, tx } from "../../../shared/messages";
import { Answered } from "../../../shared/Status";
import { stateIn, toggleState } from "../../../workspace/findings";
import { edgeKey, type GraphEdge } from "../../../workspace/graph";
import { followNames, useRemembered } from "../../../workspace/memory";
import { useAnswer } from "../../../workspace/store";
import type { EdgeMark } from "../../overlay";
import { type EditorState, useEditor, useOverlay } from "../../state";
import { Heading, Hint, useForced } from "../parts";
import { useInViewport } from "../viewport";
import { type Choice, cardNames, useEvent, useNode } from "./choices";
import { ChoiceField, Costly, type NodeMarks, Span, useCostly } from "./parts";

function withRole({ roles }: EditorState, role: Role): string[] {
  return [...roles.value].flatMap(([name, own]) => (own.includes(role) ? name : []));
}

/** The marked exposure and outcome, the source and the selection, or an edge with a back door. */
function suggestedPair(editor: EditorState): [string, string] {
  const { store, current } = editor;
  const { edges } = store.graph.peek();
  const names = cardNames(editor);
  const { source, findings } = store.answers.peek();
  const forced = findings.find(({ kind }) => kind === "do")?.name;
  const cause = withRole(editor, "exposure").at(0) ?? source ?? forced;
  const outcome = [...withRole(editor, "outcome"), current.peek()?.name].find((n) => n !== cause);
  const hidden = withRole(editor, "hidden");
  const parents = new Map(names.map((name): [string, string[]] => [name, []]));
  for (const { from, to } of edges) parents.get(to)?.push(from);
  const ancestors = (start: string, avoiding: string) => {
    const found = new Set([start]);
    for (const name of found) {
      for (const parent of parents.get(name) ?? []) if (parent !== avoiding) found.add(parent);
    }
    return found;
  };
  const isConfounded = ({ from, to }: GraphEdge) => {
    const above = ancestors(to, from);
    return [...ancestors(from, to)].some((name) => above.has(name));
  };
  const fitting = edges.filter(
    ({ from, to }) =>
      from === (cause ?? from) &&
      to === (outcome ?? to) &&
      !hidden.includes(from) &&
      !hidden.includes(to),
  );
  const edge = fitting.find(isConfounded) ?? fitting[0];
  const first = cause ?? edge?.from ?? names.find((name) => name !== outcome) ?? names[0];
  return [first, outcome ?? edge?.to ?? names.findLast((name) => name !== first) ?? first];
}

/** Choose a node when it is given the role, whatever was chosen before. A rename does not count. */
function useNewlyMarked(role: Role, { setName }: Choice): void {
  const marked = withRole(useEditor(), role);
  const [seen, see] = useRemembered<string[]>(`marked_${role}`, [], followNames);
  useLayoutEffect(() => {
    const fresh = marked.find((name) => !seen.includes(name));
    if (fresh) setName(fresh);
    see(marked);
  }, [JSON.stringify(marked)]);
}

export function Causes() {
  const editor = useEditor();
  const { byForce, store } = editor;
  const chosen = useNode("cause", () => suggestedPair(editor)[0]);
  const outcome = useEvent("outcome", () => suggestedPair(editor)[1]);
  useNewlyMarked("exposure", chosen);
  useNewlyMarked("outcome", outcome);
  const cause = chosen.node;
  const pair = { cause: cause.name, outcome: outcome.node.name };
  const comparison = useCostly("see_and_do", { ...pair, state: outcome.state });
  useLayoutEffect(() => () => (byForce.value = false), []);
  const own = Object.values(pair).filter((name) => store.findings.value.has(name));
  const finding = store.findings.value.get(cause.name);
  const isPair = pair.cause !== pair.outcome;
  const identified = useAnswer("identification", isPair ? pair : null, [
    store.graph.value.shape,
    useForced(),
    store.rolesKey.value,
  ]);

  const verdict = isPair && (
    <section class="pgmw-stack" aria-label={t("Identification")}>
      <Heading>{t("Can observations tell the effect?")}</Heading>
      <Answered answer={identified}>{(found) => <Identification {...found} />}</Answered>
    </section>
  );
  const isUnconfirmed = isPair && identified.value?.identified === false;

  const bar = (state: string, verb: "see" | "do", value: number | null) => (
    <button
      type="button"
      class="pgmw-item pgmw-meter"
      data-verb={verb}
      title={
        verb === "do"
          ? t("Set by force: {name} = {state}", { name: cause.name, state })
          : t("Observe: {name} = {state}", { name: cause.name, state })
      }
      aria-pressed={
        finding?.kind === (verb === "do" ? "do" : "observed") && stateIn(finding) === state
      }
      onClick={() => toggleState(store, cause, state, verb === "do")}
    >
      <span>{verb === "do" ? t("do") : t("see")}</span>
      <span class="pgmw-track">
        <Span to={value ?? 0} tone={verb === "do" ? "action" : "evidence"} />
      </span>
      <b>{value === null ? t("impossible") : percent(value)}</b>
    </button>
  );
  return (
    <>
      <div class="pgmw-stack pgmw-close">
        <ChoiceField label={t("Cause")} choice={chosen} options={cardNames(editor)} />
        <ChoiceField label={t("Outcome")} choice={outcome} options={cardNames(editor)} />
      </div>
      {verdict}
      <Heading>{t("What the tables say")}</Heading>
      <Costly answer={comparison}>
        {({ cause: name, event, before, rows }) => (
          <>
            <div>
              {before === null
                ? t("P({event}). With the cause seen or done:", { event })
                : tx("P({event}) is {value}. With the cause seen or done:", {
                    event,
                    value: <b>{percent(before)}</b>,
                  })}
            </div>
            {isUnconfirmed && (
              <Hint>
                {t("The do bars take the tables as true. No observations can confirm them.")}
              </Hint>
            )}
            {rows.map(({ state, seeing, doing }) => (
              <div key={state} role="group" aria-label={`${name} = ${state}`}>
                <div class="pgmw-ellipsis">
                  {name} = {state}
                </div>
                {bar(state, "see", seeing)}
                {bar(state, "do", doing)}
              </div>
            ))}
            {own.length > 0 && (
              <Hint>
                {t("These bars set aside the finding on {names}.", { names: listed(own) })}
              </Hint>
            )}
          </>
        )}
      </Costly>
      <label class="pgmw-row">
        <input
          type="checkbox"
          role="switch"
          aria-checked={byForce.value}
          checked={byForce.value}
          onChange={(event) => (byForce.value = event.currentTarget.checked)}
        />
        {t("A click on a state sets it by force")}
      </label>
      {isPair && <Adjustment {...pair} found={identified.stale ? undefined : identified.value} />}
    </>
  );
}

function Identification({ identified, verdict, formula, sentences }: Identified) {
  return (
    <>
      <b
        data-tone={identified ? "good" : identified === null ? "muted" : "bad"}
        class="pgmw-identified"
      >
        {verdict}
      </b>
      {formula && (
        <div
          class="pgmw-effect-formula tex2jax_ignore mathjax_ignore"
          dangerouslySetInnerHTML={{ __html: formula }}
        />
      )}
      {sentences.map((sentence) => (
        <div key={sentence}>{withArrows(sentence)}</div>
      ))}
    </>
  );
}

interface AdjustmentProps {
  cause: string;
  outcome: string;
  found?: Identified;
}

function Adjustment({ cause, outcome, found }: AdjustmentProps) {
  const editor = useEditor();
  const { graph, findings, rolesKey } = editor.store;
  const question = { cause, outcome };
  const answer = useAnswer("back_doors", question, [
    graph.value.shape,
    useForced(),
    rolesKey.value,
  ]);
  // A second pick must build on the first, even if the kernel has not answered yet.
  const unanswered = editor.bridge.pending.value.findLast((e) => e.operation === "set_hidden");
  const hidden =
    (unanswered?.arguments.names as string[] | undefined) ?? withRole(editor, "hidden");
  const cards = cardNames(editor);
  const setHidden = (names: string[]) => editor.bridge.edit("set_hidden", { names });
  // Null shows the trails as they are with no adjustment.
  const [wanted, want] = useRemembered<string[] | null>("adjustment_set", [], followNames);
  const { sets = [], trails = [] } = answer.value ?? {};
  const chosen =
    wanted === null
      ? undefined
      : (sets.find((set) => JSON.stringify(set) === JSON.stringify(wanted)) ?? sets[0]);
  useInViewport(answer.stale ? undefined : [cause, outcome, ...(chosen ?? [])]);
  useOverlay(() => {
    const nodes: NodeMarks = new Map(
      chosen?.map((name) => [name, { tone: "good", badge: t("adjust for") }]),
    );
    for (const name of found?.frontDoor ?? [])
      nodes.set(name, { tone: "good", badge: t("front door") });
    for (const name of found?.instruments ?? [])
      nodes.set(name, { tone: "evidence", badge: t("instrument") });
    for (const name of found?.hedge ?? []) nodes.set(name, { tone: "bad" });
    // A card that has the role says so already.
    const has = (name: string, role: Role) => withRole(editor, role).includes(name);
    nodes.set(cause, { tone: "action", badge: has(cause, "exposure") ? undefined : t("cause") });
    nodes.set(outcome, {
      tone: "accent",
      badge: has(outcome, "outcome") ? undefined : t("outcome"),
    });
    const mark: EdgeMark = chosen ? { tone: "good", dashed: true } : { tone: "bad" };
    const arcs = trails
      .filter((trail) => !trail.harmless)
      .flatMap((trail) => trail.edges)
      .filter(([, to]) => findings.value.get(to)?.kind !== "do");
    return { nodes, edges: new Map(arcs.map((arc) => [edgeKey(...arc), mark])) };
  }, [answer.value, found, chosen, cause, outcome, findings.value]);
  return (
    <section class="pgmw-stack" aria-label={t("Back-door adjustment")}>
      <Heading>{t("Back-door adjustment")}</Heading>
      <Answered answer={answer}>
        {({ reason, moreSets, moreTrails }) => (
          <>
            {!sets.length ? (
              <div>
                {t("No set that can be measured gives this effect: {reason}.", {
                  reason: withArrows(reason),
                })}
              </div>
            ) : !sets[0].length ? (
              <div>{t("No back door is open, so nothing needs adjusting for.")}</div>
            ) : (
              <div class="pgmw-row pgmw-wrap pgmw-sets">
                {t("Adjust for")}
                {sets.map((set) => (
                  <Button
                    key={set}
                    look="outlined"
                    pressed={set === chosen}
                    onClick={() => want(set === chosen ? null : set)}
                  >
                    {`{${set.join(", ")}}`}
                  </Button>
                ))}
                {moreSets && <Hint>{t("There are more sets.")}</Hint>}
              </div>
            )}
            {trails.map(({ text, harmless }) => (
              <Hint key={text}>
                <b>{chosen ? t("Blocked:") : harmless ? t("Can be blocked:") : t("Open:")}</b>{" "}
                {withArrows(text)}
              </Hint>
            ))}
            {moreTrails && (
              <Hint>{t("Only the shortest trails are shown; a set blocks them all.")}</Hint>
            )}
          </>
        )}
      </Answered>
      <Picker
        label={t("Cannot be measured")}
        chosen={hidden.filter((name) => cards.includes(name))}
        options={cards.filter((name) => name !== cause && name !== outcome)}
        onChange={(names) =>
          setHidden([...hidden.filter((name) => !cards.includes(name)), ...names])
        }
      />
      <Hint>
        {t("Arrows are read as causes. The sets are for the effect with nothing else observed.")}
      </Hint>
    </section>
  );
}
