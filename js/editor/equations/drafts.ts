/** Equations that are typed but not applied. They outlast another selection, and a reload. */
import { signal } from "@preact/signals";
import { recall, remember } from "../../shared/tab_storage";
import type { Renamed } from "../../workspace/renames";
import { renamedText } from "./words";

export interface EquationDraft {
  text: string;
  unit: string;
}

export function equationDrafts(token: string) {
  const key = `equations ${token}`;
  const all = signal(new Map(recall<[string, EquationDraft][]>(key)));
  const keep = (drafts: [string, EquationDraft][]) => {
    all.value = new Map(drafts);
    remember(key, drafts.length ? drafts : null);
  };
  return {
    all,
    set(name: string, draft: EquationDraft | null) {
      const others = [...all.peek()].filter(([each]) => each !== name);
      keep(draft ? [...others, [name, draft]] : others);
    },
    rename: (to: Renamed, wasNode: (name: string) => boolean) =>
      keep(
        [...all.peek()].map(([name, { text, unit }]) => [
          to.node(name),
          { text: renamedText(text, to, wasNode), unit },
        ]),
      ),
  };
}
