/** Why there are no numbers, or why they are not exact. */
import type { ComponentChildren } from "preact";
import { Button, Select } from "../shared/controls";
import { paragraph, t, tn } from "../shared/messages";
import { Banner } from "../shared/Status";
import { useStore } from "./store";
import { showStep } from "./time/steps";

export function Problem({ children }: { children?: ComponentChildren }) {
  const store = useStore();
  const { answers, bridge, dragging } = store;
  const { problem, conflict, findings, method, methods, accuracy, time } = answers.value;
  const actions = findings.filter(({ name, kind }) => kind === "do" && conflict.includes(name));
  const seen = conflict.filter((name) => !actions.some((action) => action.name === name));
  const step = time?.impossible ?? null;
  const retract = (names: string[]) => {
    if (step !== null) showStep(store, step);
    bridge.edit("retract", { names });
  };
  const preview = dragging.preview.value;
  if (preview === null && !problem) {
    return (
      <Banner tone="error">
        <span>{t("This setting is impossible under the other findings.")}</span>
      </Banner>
    );
  }
  if (preview || (!problem && !method)) return null;
  return (
    <Banner tone={methods.length ? "warning" : "error"}>
      <span>
        {problem ??
          paragraph(t("Every number is approximate (≈): exact inference is too large."), accuracy)}
      </span>
      {methods.length > 0 && (
        <Select
          label={t("Approximate method")}
          value={method ?? ""}
          placeholder={method ? t("No approximation") : t("Approximate by…")}
          options={methods}
          onChange={(chosen) => bridge.edit("approximate", { method: chosen || null })}
        />
      )}
      {conflict.length > 0 && !answers.value.case && (
        <>
          <Button look="outlined" onClick={() => retract(seen)}>
            {actions.length
              ? t("Retract the evidence")
              : tn("Retract it", "Retract these", seen.length)}
          </Button>
          {actions.length > 0 && (
            <Button look="outlined" onClick={() => retract(actions.map(({ name }) => name))}>
              {tn("Retract the action", "Retract the actions", actions.length)}
            </Button>
          )}
          {step !== null && (
            <Button look="outlined" onClick={() => showStep(store, step)}>
              {t("Go to step {step}", { step })}
            </Button>
          )}
          {children}
        </>
      )}
    </Banner>
  );
}
