/** Named sets of evidence, and one variable's posterior under each. */

import { BINNED_FLOOR } from "../generated/constants";
import { Button, Select, TextField } from "../shared/controls";
import { hedged, percentOf, utility } from "../shared/format";
import { enumerated, t } from "../shared/messages";
import { Answered } from "../shared/Status";
import { followName, useRemembered } from "./memory";
import { readingsOf } from "./numbers/Plot";
import { useAnswer, useStore } from "./store";
import "./scenarios.css";

/** A number has no states. Its mean and its interval are compared. */
function headsOf(states: string[]): string[] {
  return states.length ? states : [t("mean"), "90%"];
}

function cellsOf(states: string[], values: number[], isApproximate: boolean): string[] {
  const [sign, floor] = isApproximate ? ["≈", BINNED_FLOOR] : ["", 0];
  const [mean, low, high] = values;
  return states.length
    ? states.map((_, at) => hedged(percentOf(values, at, floor), floor))
    : readingsOf({ mean, low, high }, sign);
}

/** The comparison opens on `suggested`, unless a finding fixes that variable. */
export function Scenarios(props: { suggested?: string }) {
  const { timeline, answers, bridge } = useStore();
  if (!timeline.value) return <SavedScenarios {...props} />;
  const { scenarios } = answers.value;
  return (
    <>
      <div class="pgmw-hint">
        {t(
          "A scenario has no steps, so none is saved or compared here. Keep other findings as tables, and open them on the timeline.",
        )}
      </div>
      {scenarios.length > 0 && (
        <Select
          label={t("Apply a scenario")}
          value=""
          placeholder={t("Apply a scenario…")}
          options={scenarios}
          onChange={(name) => bridge.edit("apply_scenario", { name })}
        />
      )}
    </>
  );
}

function SavedScenarios({ suggested }: { suggested?: string }) {
  const store = useStore();
  const { scenarios, revision } = store.answers.value;
  const { names, shape } = store.graph.value;
  const [picked, pick] = useRemembered("compared", "", followName);
  const chosen = names.find((each) => each === picked);
  const contents = useAnswer("scenario_findings", scenarios.length ? {} : null, revision);
  const isOpen = !chosen && scenarios.length > 0;
  const telling = useAnswer("telling_variable", isOpen ? { suggested: suggested ?? null } : null, [
    scenarios,
    contents.value,
    shape,
  ]);
  const name =
    chosen ?? names.find((each) => each === telling.value) ?? (!telling.stale && names[0]);
  const asked = name && scenarios.length ? { name } : null;
  const comparison = useAnswer("scenario_table", asked, revision);
  const edit = (operation: `${"save" | "apply" | "delete"}_scenario`, name: string) =>
    store.bridge.edit(operation, { name });
  return (
    <div class="pgmw-stack pgmw-scenarios">
      <span class="pgmw-heading">{t("Scenarios")}</span>
      <TextField
        label={t("Save the evidence as a scenario")}
        placeholder={t("Save this evidence as…")}
        value=""
        onCommit={(text) => edit("save_scenario", text)}
      />
      {asked && (
        <div class="pgmw-row">
          {t("Compare")}
          <Select
            label={t("Variable to compare")}
            value={asked.name}
            options={names}
            onChange={pick}
          />
        </div>
      )}
      <Answered answer={{ ...comparison, stale: comparison.stale || store.isChanging.value }}>
        {({ states, rows, isApproximate, isUtility, totals }) => (
          <div style="overflow-x:auto">
            <table class="pgmw-table" aria-label={t("Scenarios compared")}>
              <tr>
                <td />
                {headsOf(states).map((state) => (
                  <th key={state}>{isUtility ? t("its own") : state}</th>
                ))}
                {totals.length > 0 && <th>{t("expected utility")}</th>}
              </tr>
              {rows.map(([scenario, values]) => (
                <tr key={scenario}>
                  <td>{scenario}</td>
                  {values ? (
                    (isUtility ? values.map(utility) : cellsOf(states, values, isApproximate)).map(
                      (text, at) => <td key={at}>{text}</td>,
                    )
                  ) : (
                    <td colSpan={headsOf(states).length}>{t("impossible")}</td>
                  )}
                  {totals.map(
                    ([each, total]) =>
                      each === scenario && (
                        <td key={each}>
                          <b>{utility(total)}</b>
                        </td>
                      ),
                  )}
                </tr>
              ))}
            </table>
          </div>
        )}
      </Answered>
      {scenarios.map((scenario) => {
        const findings = contents.value?.find(([each]) => each === scenario)?.[1];
        return (
          <div key={scenario} class="pgmw-row" data-scenario={scenario}>
            <div class="pgmw-grow">
              <div class="pgmw-ellipsis" title={scenario}>
                {scenario}
              </div>
              <div class="pgmw-hint pgmw-scenario-findings">
                {findings && (enumerated(findings) || t("No findings"))}
              </div>
            </div>
            <Button
              label={t("Apply {scenario}", { scenario })}
              onClick={() => edit("apply_scenario", scenario)}
            >
              {t("Apply")}
            </Button>
            <Button
              icon="trash"
              label={t("Delete {scenario}", { scenario })}
              onClick={() => edit("delete_scenario", scenario)}
            />
          </div>
        );
      })}
    </div>
  );
}
