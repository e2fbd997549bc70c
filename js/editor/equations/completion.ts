/** What can be typed next in an equation. The text is only looked at: the kernel parses it. */
import type { WrittenEquation } from "../../generated/protocol";
import { QUOTED, TEST } from "./words";

export interface Suggestion {
  label: string;
  /** Replaces the text from `start` up to the caret. */
  insert: string;
  kind: "parent" | "node" | "state" | "function" | "word";
}

export interface Completion {
  start: number;
  /** Whether part of a word has been typed, which Tab or Enter may finish. */
  isBegun: boolean;
  suggestions: Suggestion[];
  /** The call that the caret is in, such as "Normal(mean, sd)". */
  signature?: string;
}

const WORDS = ["if", "else", "and", "or", "not", "in"];
const WORD = /[\p{L}\p{M}\p{N}_]+$/u;

export function complete(before: string, known: WrittenEquation): Completion {
  const last = [...before.matchAll(QUOTED)].at(-1);
  const open = last && !(last[1] || last[2] || last[3]) ? last[0] : "";
  const begun = open || (WORD.exec(before)?.[0] ?? "");
  const start = before.length - begun.length;
  const [head, typed] = [before.slice(0, start), (open ? begun.slice(1) : begun).toLowerCase()];

  const states = (pairs: [string, string][]) =>
    pairs.map(([label, insert]): Suggestion => ({ label, insert, kind: "state" }));
  const nodes = (areParents: boolean) =>
    known.nodes
      .filter(({ isParent }) => isParent === areParents)
      .map(
        ({ name, spelling }): Suggestion => ({
          label: name,
          insert: spelling,
          kind: areParents ? "parent" : "node",
        }),
      );
  const subject = TEST.exec(head.slice(-400))?.[1];
  const tested = known.nodes.find(({ spelling }) => spelling === subject)?.states ?? [];
  const followsValue = /[\p{L}\p{N}_)\]'"`]\s*$/u.test(head) && !WORDS.includes(lastWord(head));
  let offered: Suggestion[];
  if (open[0] === "`") offered = [...nodes(true), ...nodes(false)];
  else if (tested.length) offered = states(tested);
  else if (open) offered = states(known.outcomes);
  else if (/^\d/.test(begun) || /\.$/.test(head)) offered = [];
  else if (followsValue)
    offered = begun ? WORDS.map((label) => ({ label, insert: `${label} `, kind: "word" })) : [];
  else {
    const calls = known.functions.map(
      ([label]): Suggestion => ({ label, insert: `${label}(`, kind: "function" }),
    );
    offered = [...nodes(true), ...(begun ? nodes(false) : []), ...calls];
  }
  const isWhole = offered.some(({ insert }) => insert.trim() === begun) || WORDS.includes(begun);
  return {
    start,
    isBegun: begun !== "",
    suggestions: isWhole
      ? []
      : offered.filter(({ label }) => label.toLowerCase().startsWith(typed)),
    signature: signatureAt(before, known),
  };
}

function lastWord(text: string): string {
  return WORD.exec(text.trimEnd().slice(-80))?.[0] ?? "";
}

function signatureAt(before: string, { functions }: WrittenEquation): string | undefined {
  const calls: string[] = [];
  const bare = before.replace(QUOTED, "''");
  for (const { 0: sign, index } of bare.matchAll(/[()]/g)) {
    if (sign === ")") calls.pop();
    else calls.push(lastWord(bare.slice(Math.max(0, index - 40), index)));
  }
  const parameters = new Map(functions);
  const name = calls.findLast((each) => parameters.has(each));
  return name && `${name}(${parameters.get(name)})`;
}
