/** An independence, typeset. */

import type { ComponentChildren } from "preact";
import type { Excerpt, Statement } from "../generated/protocol";
import { Icon } from "../shared/icons";
import { enumerated, grouped, paragraph, t } from "../shared/messages";
import "./independence.css";

const MOST_NAMES = 8;

/** Names, with the end of a long list given as a count. */
export function shortList(names: readonly string[], join = enumerated): string {
  if (names.length <= MOST_NAMES) return join(names);
  const shown = names.slice(0, MOST_NAMES - 2);
  const count = grouped(names.length - shown.length);
  return t("{names} and {count} more", { names: join(shown), count });
}

/** As `shortList`, inside a formula, where the commas do not depend on the language. */
export function formulaList(names: readonly string[]): string {
  return shortList(names, (shown) => shown.join(", "));
}

/** Text in which a name too long for a line breaks after an underscore, not inside a word. */
export function breakable(text: string): ComponentChildren {
  const marked = text.replace(/\S{29,}/g, (name) => name.replaceAll("_", "_\0"));
  return marked.split("\0").map((part, at) => [at > 0 && <wbr key={at} />, part]);
}

/** The kernel writes edges as graph text. */
export function withArrows(text: string): string {
  return text
    .replaceAll(" <-> ", " ↔ ")
    .replaceAll(" -> ", " → ")
    .replaceAll(" <- ", " ← ")
    .replaceAll(" -- ", " — ");
}

export function statementKey({ first, second, given }: Statement): string {
  return JSON.stringify([first, second, given]);
}

export function Written({ statement: { first, second, given } }: { statement: Statement }) {
  return (
    <span class="pgmw-maths">
      {breakable(formulaList(first))} <b>⊥</b> {breakable(formulaList(second))}
      {given.length > 0 && <b> | </b>}
      {breakable(formulaList(given))}
    </span>
  );
}

/** The part that each variable plays in a statement, as marks for a graph. */
export function partsOf({ first, second, given }: Statement) {
  return [
    { names: first, tone: "accent", badge: t("one side") },
    { names: second, tone: "good", badge: t("other side") },
    { names: given, tone: "evidence", badge: t("given") },
  ] as const;
}

export function Verdict(props: { holds: boolean; title: string; children?: ComponentChildren }) {
  return (
    <div class="pgmw-verdict" role="status" data-tone={props.holds ? "good" : "bad"}>
      <b class="pgmw-row">
        <Icon name={props.holds ? "check" : "ban"} />
        {props.title}
      </b>
      {props.children}
    </div>
  );
}

export function CutShort({ list, children }: { list: Excerpt<unknown>; children?: string }) {
  return list.complete ? null : (
    <div class="pgmw-hint">
      {paragraph(
        t("This list is cut short at {count}.", { count: grouped(list.items.length) }),
        children,
      )}
    </div>
  );
}
