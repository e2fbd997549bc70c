/** What an equation gives, before any evidence. */
import { BINNED_FLOOR } from "../../generated/constants";
import type { EquationPreview } from "../../generated/protocol";
import { hedged, percentOf, utility } from "../../shared/format";
import { centreOf, Interval, Plot, Reading, readingsOf } from "../../workspace/numbers/Plot";
import { fillStyle } from "../../workspace/StateBars";

export function Preview({ preview, unit }: { preview: EquationPreview; unit: string }) {
  const { answer, axis, error, states = [] } = preview;
  const [sign, floor] = error ? ["≈", BINNED_FLOOR] : ["", 0];
  if (answer?.type === "density" && axis) {
    const [mean, interval] = readingsOf(answer, sign);
    return (
      <div class="pgmw-number" data-mean={answer.mean}>
        <Reading label={centreOf(answer)}>
          <span class="pgmw-figure pgmw-ellipsis">
            <b>{mean}</b> {unit}
          </span>
        </Reading>
        <Interval text={interval} />
        <div class="pgmw-plot">
          <Plot axis={axis} density={answer} />
        </div>
      </div>
    );
  }
  if (answer?.type === "probabilities") {
    return (
      <div class="pgmw-bars" data-approximate={sign !== "" || undefined}>
        {states.map((state, at) => (
          <div key={state} class="pgmw-bar" style={fillStyle(answer.values[at])}>
            <span class="pgmw-ellipsis">{state}</span>
            <span class="pgmw-value">{hedged(percentOf(answer.values, at, floor), floor)}</span>
          </div>
        ))}
      </div>
    );
  }
  if (answer?.type === "utility") {
    return (
      <div class="pgmw-utility">
        {utility(answer.value)} {unit}
      </div>
    );
  }
  return <div class="pgmw-hint">{answer?.type === "refused" && answer.reason}</div>;
}
