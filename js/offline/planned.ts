/** Answers under any findings, by running an exported plan. */
import type { AnswersChannel, ExportedModel, ExportedPlan, SentBasis } from "../generated/protocol";
import { listed, paragraph, t, tn } from "../shared/messages";
import { describeFinding, likelihoodOf } from "../workspace/findings";
import { Answerer } from "./answerer";
import { type Finding, type Reading, without } from "./evidence";
import { type Runner, runnerFor } from "./runner";
import { separated } from "./separation";
import type { Weights } from "./sweep";

/** A basis of more products than this waits for a drag, so that a hover never delays a click. */
const HOVER_PRODUCTS = 4_000_000;

export class PlanAnswerer extends Answerer {
  readonly #run: Runner;

  constructor(
    model: ExportedModel,
    private readonly plan: ExportedPlan,
  ) {
    super(model);
    this.#run = runnerFor(plan, model.worker);
  }

  async answers(reading: Reading): Promise<Partial<AnswersChannel>> {
    this.check(reading);
    const { findings } = reading;
    const [posteriors, logTotal] = await this.#run("marginals", this.#weights(findings));
    return {
      ...reading,
      posteriors,
      logEvidence: posteriors && logTotal - (this.model.answers.logPartition ?? 0),
      separated: separated(this.graph.names, this.graph.edges, reading),
      ...(posteriors ? { problem: null, conflict: [] } : await this.#explained(findings)),
    };
  }

  /** The answers with each of a node's states observed, which a drag mixes. */
  async basis(findings: Finding[], name: string, isDragging: boolean): Promise<SentBasis | null> {
    const corners = this.#corners(findings, name);
    if (!isDragging && corners.length * this.plan.products > HOVER_PRODUCTS) return null;
    const size = this.model.priors.length;
    const posteriors = new Float64Array(corners.length * size);
    const logTotals = new Float64Array(corners.length);
    for (const [at, corner] of corners.entries()) {
      const [flat, logTotal] = await this.#run("marginals", corner);
      if (flat) posteriors.set(flat, at * size);
      logTotals[at] = logTotal;
    }
    return { posteriors, logTotals };
  }

  /** The likelihood that brings a node to a distribution, given the other findings. */
  async likelihoodFor(findings: Finding[], name: string, target: number[]): Promise<number[]> {
    const logs: number[] = [];
    for (const [at, corner] of this.#corners(findings, name).entries())
      logs.push(Math.log(target[at]) - (target[at] && (await this.#run("logTotal", corner))));
    const { states } = this.node(name);
    const most = Math.max(...logs);
    if (most === Infinity) {
      const fields = { name, state: states[logs.indexOf(most)] };
      throw new Error(t("{name} = {state} is impossible under the other findings.", fields));
    }
    if (logs.some((log) => log > -Infinity && log - most < -700)) {
      const fields = { name, state: states[logs.indexOf(most)] };
      throw new Error(t("{name} = {state} is too unlikely to drag. Click to observe it.", fields));
    }
    return logs.map((log) => Math.exp(log - most));
  }

  #corners(findings: Finding[], name: string): Weights[] {
    const others = without(findings, name);
    return this.node(name).states.map((state) =>
      this.#weights([...others, { name, kind: "observed", state }]),
    );
  }

  #weights(findings: Finding[]): Weights {
    const weights: Weights = { likelihoods: new Map(), forced: new Set() };
    for (const finding of findings) {
      const node = this.node(finding.name);
      const values = "values" in finding ? finding.values : likelihoodOf(node, finding);
      weights.likelihoods.set(node.index, values);
      if (finding.kind === "do") weights.forced.add(node.index);
    }
    return weights;
  }

  /** Names findings that conflict, none of which can be spared, and the actions that they need. */
  async #explained(findings: Finding[]): Promise<Pick<AnswersChannel, "problem" | "conflict">> {
    const conflicts = async (...groups: Finding[][]) =>
      (await this.#run("logTotal", this.#weights(groups.flat()))) === -Infinity;
    let actions = findings.filter(({ kind }) => kind === "do");
    let suspects = findings.filter(({ kind }) => kind !== "do");
    const culprits: Finding[] = [];
    // The shortest impossible run of suspects ends in a culprit.
    while (suspects.length && !(await conflicts(actions, culprits))) {
      let [low, high] = [1, suspects.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (await conflicts(actions, culprits, suspects.slice(0, middle))) high = middle;
        else low = middle + 1;
      }
      culprits.unshift(suspects[low - 1]);
      suspects = suspects.slice(0, low - 1);
    }
    if (await conflicts(culprits)) actions = [];
    for (const { name } of actions)
      if (await conflicts(without(actions, name), culprits)) actions = without(actions, name);
    const words = (some: Finding[]) => listed(some.map(describeFinding));
    const problem = paragraph(
      tn(
        "The evidence is impossible: {findings} has probability zero.",
        "The evidence is impossible: {findings} cannot hold together.",
        culprits.length,
        { findings: words(culprits) },
      ),
      actions.length > 0 && t("The cause is {actions}.", { actions: words(actions) }),
    );
    return { problem, conflict: [...culprits, ...actions].map(({ name }) => name) };
  }
}
