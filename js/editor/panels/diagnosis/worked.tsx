/** What worked steps are shown with: a stepper, and the tables of one step as an equation. */

import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { WorkedStep, WorkedTable } from "../../../generated/protocol";
import { Button } from "../../../shared/controls";
import { decimal } from "../../../shared/format";
import { t, tn } from "../../../shared/messages";
import { useEditor } from "../../state";
import { Hint } from "../parts";

const ROOMY_HEIGHT = 640;
/** The height of the editor's own bars and of the notebook's, which share the window. */
const SURROUNDINGS = 210;

/** Tables need height. The editor grows meanwhile, unless its height was set in Python. */
export function useRoom(): void {
  const { height, bridge } = useEditor();
  useLayoutEffect(() => {
    const before = height.peek();
    const roomy = Math.min(ROOMY_HEIGHT, window.innerHeight - SURROUNDINGS);
    if (before >= roomy || bridge.channel("options").peek().height) return;
    height.value = roomy;
    return () => {
      if (height.peek() === roomy) height.value = before;
    };
  }, []);
}

interface StepperProps {
  step: number;
  /** The number of steps between the start and the result. */
  count: number;
  /** The text for one of those steps, such as "Step 2 of 5". */
  describe(step: number, count: number): string;
  onStep(step: number): void;
}

export function Stepper({ count, describe, onStep, ...props }: StepperProps) {
  const step = Math.min(props.step, count + 1);
  const text = !step ? t("Start") : step > count ? t("Result") : describe(step, count);
  return (
    <div class="pgmw-row pgmw-stepper">
      <Button
        look="outlined"
        icon="previous"
        label={t("Previous step")}
        disabled={!step}
        onClick={() => onStep(step - 1)}
      />
      <Button
        look="primary"
        icon="next"
        label={t("Next step")}
        disabled={step > count}
        onClick={() => onStep(step + 1)}
      />
      <input
        type="range"
        class="pgmw-range pgmw-grow"
        aria-label={t("Step")}
        aria-valuetext={text}
        min={0}
        max={count + 1}
        value={step}
        onInput={(event) => onStep(event.currentTarget.valueAsNumber)}
      />
      <b aria-live="polite">{text}</b>
    </div>
  );
}

export function SumOver({ names }: { names: string[] }) {
  return (
    <>
      Σ<sub>{names.join(", ")}</sub>
    </>
  );
}

/** `signs` go before the outputs, the last before the last. */
export function Equation({ step, signs }: { step: WorkedStep; signs: ComponentChildren[] }) {
  const term = (factor: WorkedTable, sign: ComponentChildren) => (
    <div class="pgmw-term">
      {sign && <span>{sign}</span>}
      <FactorTable {...factor} />
    </div>
  );
  return (
    <div class="pgmw-worked-terms">
      {step.inputs.map((factor, at) => (
        <Fragment key={at}>{term(factor, at > 0 && "×")}</Fragment>
      ))}
      {step.moreInputs > 0 && (
        <span>× {tn("{count} more factor", "{count} more factors", step.moreInputs)}</span>
      )}
      {step.outputs.map((factor, at) => (
        <Fragment key={factor.title}>{term(factor, signs.at(at - step.outputs.length))}</Fragment>
      ))}
    </div>
  );
}

function FactorTable({ title, variables, rows, cells }: WorkedTable) {
  return (
    <div class="pgmw-factor-table" tabIndex={rows.length > 8 ? 0 : undefined}>
      <table class="pgmw-table">
        <caption title={title}>{title}</caption>
        {variables.length > 0 && (
          <thead>
            <tr>
              {variables.map((name) => (
                <th key={name} title={name}>
                  {name}
                </th>
              ))}
              <td />
            </tr>
          </thead>
        )}
        <tbody>
          {rows.map(([states, value], row) => (
            <tr key={row}>
              {states.map((state, at) => (
                <td key={at} title={state}>
                  {state}
                </td>
              ))}
              <td title={String(value)}>{decimal(value)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {cells > rows.length && (
        <Hint>
          {tn("The first {shown} of {count} row.", "The first {shown} of {count} rows.", cells, {
            shown: rows.length,
          })}
        </Hint>
      )}
    </div>
  );
}
