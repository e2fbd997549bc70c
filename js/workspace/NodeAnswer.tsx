/** A node's answer, drawn by the body that suits its type. */
import { useComputed } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { PROBABILITY_ERROR } from "../generated/constants";
import type { AnswerType } from "../generated/protocol";
import { measure, utility } from "../shared/format";
import { t } from "../shared/messages";
import { NumberBody } from "./numbers/NumberBody";
import { OptionBars } from "./OptionBars";
import { type BodyProps, StateBars } from "./StateBars";
import { useStore } from "./store";
import { Band } from "./time/Band";

const BODIES: Record<AnswerType, FunctionComponent<BodyProps>> = {
  probabilities: StateBars,
  options: OptionBars,
  utility: ExpectedValue,
  density: NumberBody,
};

export function NodeAnswer(props: BodyProps) {
  const Body = BODIES[props.node.type];
  return (
    <>
      {props.node.inTime && <Band name={props.node.name} />}
      <Body {...props} />
    </>
  );
}

/** Says that a node's answer was refused, or gives the error of an approximate one. If brief, on hover. */
export function Caveat({ name, isBrief }: { name: string; isBrief?: boolean }) {
  const { others, errors, bridge } = useStore();
  const reason = useComputed(() => {
    const answer = others.value.get(name);
    return answer?.type === "refused" ? answer.reason : undefined;
  }).value;
  const error = errors.value.get(name);
  if (reason) {
    return (
      <button
        type="button"
        class="pgmw-tag pgmw-caveat"
        data-tone="bad"
        title={reason}
        onClick={() => bridge.complain(reason)}
      >
        {t("no answer")}
      </button>
    );
  }
  if (!error) return null;
  const text = (size: number) => measure(size, 10 * size);
  const fields = { error: text(error), chance: text(Math.min(error, PROBABILITY_ERROR)) };
  return (
    <span
      class="pgmw-tag pgmw-caveat"
      data-tone="muted"
      title={t(
        "Approximate: it was found over bins. A probability may be out by about {chance}, and a mean by {error} standard deviations.",
        fields,
      )}
    >
      {isBrief ? "≈" : t("error {error}", { error: fields.error })}
    </span>
  );
}

function ExpectedValue({ node }: BodyProps) {
  const answer = useStore().others.value.get(node.name);
  if (answer?.type !== "utility") return <div class="pgmw-utility">–</div>;
  const [low, high] = [utility(answer.low), utility(answer.high)];
  return (
    <div
      class="pgmw-utility"
      data-value={answer.value}
      title={t("Its expected value. Its table runs from {low} to {high}.", { low, high })}
    >
      {utility(answer.value)}
    </div>
  );
}
