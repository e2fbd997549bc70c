/** Every side panel, in the order of the toolbar and the Explain menu. */
import type { EditorState } from "../state";
import { data } from "./data";
import { decisions } from "./decisions";
import { diagnosis } from "./diagnosis";
import { evidence } from "./evidence";
import { independence } from "./independence";
import { DISTRIBUTIONS, type SidePanel } from "./panel";

export const PANELS: SidePanel[] = [...data, ...decisions, evidence, ...independence, ...diagnosis];

export function panelsFor(editor: EditorState): SidePanel[] {
  const { kind } = editor.store.graph.value;
  // A dynamic network offers the Explain panels of the Bayesian network that it unrolls to.
  const suits = ({ kinds = DISTRIBUTIONS, group, id }: SidePanel) =>
    kind === "dynamic_net"
      ? (group || id === "evidence") && kinds.includes("bayes_net")
      : kinds.includes(kind);
  return PANELS.filter((panel) => suits(panel) && panel.when?.(editor) !== false);
}
