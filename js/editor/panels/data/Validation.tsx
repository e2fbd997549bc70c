/** How well the model predicts one node. The kernel draws the scores and the plots. */

import { Select } from "../../../shared/controls";
import { t } from "../../../shared/messages";
import { Answered } from "../../../shared/Status";
import { Finished, Remarks, useJob, useTarget } from "./checking";

export function Validation() {
  const { columns, targets, target, setTarget } = useTarget();
  const job = useJob("validation", target === null ? null : { target });
  if (!columns.value) return <Answered answer={columns}>{() => null}</Answered>;
  return (
    <div class="pgmw-stack pgmw-data-validation">
      <Select
        label={t("Target")}
        value={target ?? ""}
        placeholder={t("Choose a target…")}
        options={targets.map((name) => [name, t("Predict {name}", { name })] as const)}
        onChange={(name) => setTarget(name || null)}
      />
      {target === null && (
        <span class="pgmw-hint">
          {t("The target is predicted in each row from the other cells, and scored.")}
        </span>
      )}
      <Finished job={job}>
        {({ isCrossValidated, method, html, remarks }) => (
          <>
            <span>
              <b>{isCrossValidated ? t("Cross-validated.") : t("Not cross-validated.")}</b> {method}
            </span>
            <Remarks lines={remarks} />
            <div
              class="pgmw-data-plots"
              // The kernel escapes every name.
              dangerouslySetInnerHTML={{ __html: html }}
            />
          </>
        )}
      </Finished>
    </div>
  );
}
