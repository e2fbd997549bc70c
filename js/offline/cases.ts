/** Looks up the answers that Python found for each way to fill in a form (page/cases.py). */
import type { AnswersChannel, ExportedModel, FormCases } from "../generated/protocol";
import { t } from "../shared/messages";
import { stateIn } from "../workspace/findings";
import { Answerer } from "./answerer";
import type { Reading } from "./evidence";

export class CaseAnswerer extends Answerer {
  constructor(
    model: ExportedModel,
    private readonly form: FormCases,
  ) {
    super(model);
  }

  async answers(reading: Reading): Promise<Partial<AnswersChannel>> {
    this.check(reading);
    const { findings, source } = reading;
    const { inputs, cases } = this.form;
    const odd = findings.find(({ name, kind }) => kind !== "observed" || !inputs.includes(name));
    const name = odd?.name ?? source;
    if (name !== null) throw new Error(t("This form cannot set {name} in that way.", { name }));
    const place = inputs.reduce((place, input) => {
      const { states } = this.node(input);
      const chosen = stateIn(findings.find((each) => each.name === input));
      return place * (states.length + 1) + 1 + (chosen === undefined ? -1 : states.indexOf(chosen));
    }, 0);
    const { posteriors, ...found } = cases[place];
    const size = this.graph.nodes.reduce((all, { states }) => all + states.length, 0);
    const flat = new Float64Array(size).fill(Number.NaN);
    for (const [output, values] of posteriors ?? [])
      flat.set(floatsFrom(values), this.node(output).offset);
    return {
      ...found,
      posteriors: posteriors && flat,
      findings: [...this.model.answers.findings, ...findings],
      conflict: [],
    };
  }
}

/** Null stands for a refused answer. */
export function floatsFrom(values: (number | null)[]): Float64Array {
  return Float64Array.from(values, (value) => value ?? Number.NaN);
}
