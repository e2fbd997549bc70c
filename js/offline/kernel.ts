/**
 * Stands in for a widget's model and its kernel, so that the editor's components run unchanged.
 * It takes the requests that set evidence, and refuses the rest. It touches no element of the page.
 */
import type { ExportedModel, RequestMessage, WorkspaceEdits } from "../generated/protocol";
import type { WidgetModel } from "../shared/host";
import { t } from "../shared/messages";
import type { ArgumentsOf } from "../shared/protocol";
import type { GraphNode } from "../workspace/graph";
import type { Answerer } from "./answerer";
import { CaseAnswerer, floatsFrom } from "./cases";
import { type Finding, likelihoodFinding, onlyState, type Reading, without } from "./evidence";
import { PlanAnswerer } from "./planned";

type Listener = (...details: never[]) => void;
type Message = RequestMessage & { probe?: number };
type Edits = {
  [Name in keyof WorkspaceEdits]?: (
    args: ArgumentsOf<WorkspaceEdits[Name]>,
  ) => Partial<Reading> | Promise<Partial<Reading>>;
};

export class OfflineKernel implements WidgetModel {
  reading: Reading = { findings: [], source: null };

  readonly #answerer: Answerer;
  readonly #traits: Map<string, unknown>;
  readonly #listeners = new Map<string, Set<Listener>>();
  #queue: Promise<unknown> = Promise.resolve();
  #serial = 0;

  /** There are no numbers until the first `show`. */
  constructor(private readonly model: ExportedModel) {
    const { method, priors } = model;
    this.#answerer =
      "cases" in method ? new CaseAnswerer(model, method) : new PlanAnswerer(model, method);
    this.#traits = new Map<string, unknown>([
      ["_serial", [0, true]],
      ["_preview_token", "pgmw-offline"],
      ["_options", { select: null, panel: null, height: null }],
      ["_graph", model.graph],
      ["_places", model.places],
      ["_tables", { ...model.tables, priors: priors.length ? floatsFrom(priors) : null }],
      ["_answers", model.answers],
    ]);
  }

  /** Answer under a reading. Rejects, and changes nothing, if it does not suit the model. */
  show(reading: Reading): Promise<void> {
    return this.#inTurn(() => this.#adopt(reading));
  }

  /** Throws for a name that the model lacks. */
  readonly node = (name: string): GraphNode => this.#answerer.node(name);

  get(name: string): unknown {
    return this.#traits.get(name);
  }

  set(name: string, value: unknown): void {
    this.#traits.set(name, value);
  }

  save_changes(): void {}

  on(event: string, listener: Listener): void {
    this.#listeners.set(event, (this.#listeners.get(event) ?? new Set()).add(listener));
  }

  off(event: string, listener: Listener): void {
    this.#listeners.get(event)?.delete(listener);
  }

  send(message: Message): void {
    const { client, id, probe } = message;
    this.#inTurn(async () => {
      const reply = probe
        ? { probe }
        : await this.#carryOut(message).then(
            (result) => ({ id, result }),
            (error: Error) => ({ id, error: error.message }),
          );
      this.#emit("msg:custom", { client, ...reply });
    });
  }

  #inTurn(job: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(job);
    this.#queue = done.catch(() => {});
    return done;
  }

  #emit(event: string, ...details: unknown[]): void {
    for (const listener of this.#listeners.get(event) ?? []) listener(...(details as never[]));
  }

  async #adopt(reading: Reading): Promise<void> {
    const answers = await this.#answerer.answers(reading);
    const revision = ++this.#serial;
    this.reading = reading;
    this.set("_answers", { ...this.model.answers, ...answers, revision });
    this.set("_serial", [revision, true]);
    this.#emit("change:_serial");
  }

  async #carryOut({ operation, arguments: args, isQuestion }: Message): Promise<unknown> {
    if (operation === "node_basis")
      return this.#planned.basis(this.reading.findings, String(args.name), args.dragging === true);
    if (isQuestion) return null;
    const edit = this.#edits[operation as keyof Edits];
    if (!edit) throw new Error(t("The model cannot be edited here."));
    return this.#adopt({ ...this.reading, ...(await edit(args as never)) });
  }

  get #planned(): PlanAnswerer {
    if (this.#answerer instanceof PlanAnswerer) return this.#answerer;
    throw new Error(t("This form takes no soft evidence."));
  }

  #with(finding: Finding) {
    return { findings: [...without(this.reading.findings, finding.name), finding] };
  }

  /** Equal values say nothing, and a single value above zero is an observation. */
  #withLikelihood(name: string, values: number[]) {
    if (values.every((value) => value === values[0]))
      return { findings: without(this.reading.findings, name) };
    const only = onlyState(values);
    if (only === undefined) return this.#with(likelihoodFinding(name, values));
    return this.#with({ name, kind: "observed", state: this.node(name).states[only] });
  }

  /** As in workspace/edits/findings.py. */
  readonly #edits: Edits = {
    observe: ({ name, state }) => this.#with({ name, kind: "observed", state }),
    intervene: ({ name, state }) => this.#with({ name, kind: "do", state }),
    retract: ({ names }) => ({
      findings: this.reading.findings.filter(({ name }) => names && !names.includes(name)),
    }),
    set_likelihood: ({ name, values }) => this.#withLikelihood(name, [...values]),
    set_probability: async ({ name, values: [...target] }) =>
      this.#withLikelihood(
        name,
        onlyState(target) === undefined
          ? await this.#planned.likelihoodFor(this.reading.findings, name, target)
          : target,
      ),
    set_source: ({ name }) => ({ source: name }),
    apply_scenario: ({ name }) => ({ findings: new Map(this.model.scenarios).get(name) ?? [] }),
  };
}
