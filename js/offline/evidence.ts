/** What a reader has set. Findings take the form in which a kernel sends them. */
import type { SoftFinding, StateFinding } from "../generated/protocol";
import { t } from "../shared/messages";
import type { GraphNode } from "../workspace/graph";

export type Finding = StateFinding | SoftFinding;

export interface Reading {
  findings: Finding[];
  source: string | null;
}

export function likelihoodFinding(name: string, values: number[]): SoftFinding {
  const scale = Math.max(1, ...values);
  return { name, kind: "likelihood", values, likelihood: values.map((value) => value / scale) };
}

export function without(findings: Finding[], name: string): Finding[] {
  return findings.filter((each) => each.name !== name);
}

/** The state that these weights leave, if they leave just one. */
export function onlyState(values: number[]): number | undefined {
  const left = values.flatMap((value, at) => (value > 0 ? at : []));
  return left.length === 1 ? left[0] : undefined;
}

/** Throws unless the finding suits the node. A link may have been typed, or be for another model. */
export function checkFinding(finding: Finding, node: GraphNode): void {
  const { name, states } = node;
  if ("state" in finding) {
    if (states.includes(finding.state)) return;
    throw new Error(t("{name} has no state “{state}”.", { name, state: finding.state }));
  }
  const { values } = finding;
  const areWeights =
    values.every((value) => value >= 0 && value < Infinity) && values.some(Boolean);
  if (values.length === states.length && areWeights) return;
  throw new Error(
    t("The likelihood of {name} needs one number for each state, and not all zero.", { name }),
  );
}
