/** What answers for an exported model: a plan that is run, or cases that are looked up. */
import type { AnswersChannel, ExportedModel } from "../generated/protocol";
import { t } from "../shared/messages";
import { decodeGraph, type GraphNode } from "../workspace/graph";
import { checkFinding, type Reading } from "./evidence";

export abstract class Answerer {
  protected readonly graph: ReturnType<typeof decodeGraph>;
  readonly #refusals: Map<string, string>;

  constructor(protected readonly model: ExportedModel) {
    this.graph = decodeGraph(model.graph);
    this.#refusals = new Map(model.refusedActions);
  }

  abstract answers(reading: Reading): Promise<Partial<AnswersChannel>>;

  node(name: string): GraphNode {
    const node = this.graph.byName.get(name);
    if (!node) throw new Error(t("There is no node “{name}”.", { name }));
    return node;
  }

  /** Throws for a reading that does not suit the model, or that Python would refuse. */
  check({ findings, source }: Reading): void {
    if (source !== null) this.node(source);
    const named = new Set<string>();
    for (const finding of findings) {
      const { name, kind } = finding;
      checkFinding(finding, this.node(name));
      if (kind === "do" && this.#refusals.has(name)) throw new Error(this.#refusals.get(name));
      if (named.has(name)) throw new Error(t("{name} has two findings.", { name }));
      named.add(name);
    }
  }
}
