/** The strip of a dynamic network's steps: what is shown of them, and the evidence at each. */
import { useState } from "preact/hooks";
import { Button, TextField } from "../../shared/controls";
import { classes, decimal } from "../../shared/format";
import { t, tx } from "../../shared/messages";
import { Banner } from "../../shared/Status";
import { useStore } from "../store";
import { Lanes } from "./Lanes";
import { showStep, wantedStep } from "./steps";
import { stepColumnIn, type TableDraft, TableEntry } from "./TableEntry";
import "./timeline.css";

/** Without a canvas there is no unrolled graph to offer. */
export function Timeline({ hasCanvas = true }: { hasCanvas?: boolean }) {
  const store = useStore();
  const { bridge } = store;
  const [timeline, { time }] = [store.timeline.value, store.answers.value];
  const [isOpen, setOpen] = useState(true);
  const [takesTable, setTakesTable] = useState(false);
  // Kept while the form is closed, so that the same rows can be read again in another unit.
  const [draft, setDraft] = useState<TableDraft>({ text: "", column: "" });
  /** A number of steps that was asked for, and that some findings lie beyond. */
  const [fewer, setFewer] = useState<number | null>(null);
  if (!timeline?.nodes.length || !time) return null;
  const { steps, logLikelihood } = timeline;
  const step = wantedStep(store);
  const whole = (use: (count: number) => unknown) => (text: string) =>
    /^\d{1,9}$/.test(text)
      ? use(Number(text))
      : bridge.complain(t("Steps are counted in whole numbers, unlike “{text}”.", { text }));
  const setSteps = (steps: number) => {
    const cutsFindings = steps > 0 && steps < timeline.seen;
    setFewer(cutsFindings ? steps : null);
    return cutsFindings || bridge.edit("set_steps", { steps });
  };
  const paste = async (text: string) => {
    const column = stepColumnIn(text, timeline);
    if (!column && (await bridge.edit("paste_rows", { text }))) return;
    setDraft({ text, column });
    setTakesTable(true);
  };
  const modes = [
    [false, t("Filtered"), t("Each step, given the findings up to it")],
    [true, t("Smoothed"), t("Each step, given all the findings")],
  ] as const;
  return (
    <section class="pgmw-timeline" aria-label={t("Timeline")}>
      <div class="pgmw-row pgmw-wrap pgmw-timeline-tools">
        <Button
          icon={isOpen ? "down" : "collapse"}
          label={isOpen ? t("Hide the steps") : t("Show the steps")}
          onClick={() => setOpen(!isOpen)}
        />
        <span class="pgmw-row pgmw-tight">
          <span class="pgmw-hint">{t("Step")}</span>
          <Button
            icon="previous"
            label={t("Previous step")}
            disabled={!step}
            onClick={() => showStep(store, step - 1)}
          />
          <TextField
            label={t("Step")}
            value={String(step)}
            onCommit={whole((step) => bridge.edit("show_step", { step }, "step"))}
          />
          <Button
            icon="next"
            label={t("Next step")}
            disabled={step === steps - 1}
            onClick={() => showStep(store, step + 1)}
          />
        </span>
        <span class="pgmw-row pgmw-tight">
          <span class="pgmw-hint">{t("Steps")}</span>
          <TextField
            label={t("Number of steps")}
            value={String(steps)}
            onCommit={whole(setSteps)}
          />
        </span>
        <span class="pgmw-divider" />
        <span class="pgmw-row pgmw-tight">
          {modes.map(([smoothed, title, meaning]) => (
            <Button
              key={title}
              label={
                time.unrolled ? t("The unrolled graph is always given all the findings") : meaning
              }
              pressed={smoothed === time.smoothed}
              disabled={time.unrolled && !smoothed}
              onClick={() => time.unrolled || bridge.edit("set_smoothed", { smoothed })}
            >
              {title}
            </Button>
          ))}
        </span>
        {hasCanvas && <span class="pgmw-divider" />}
        {(hasCanvas || time.unrolled) && (
          <Button
            label={t("Show a node for each step, with separation and trails")}
            pressed={time.unrolled}
            onClick={() => bridge.edit("set_unrolled", { unrolled: !time.unrolled })}
          >
            {t("Unrolled")}
          </Button>
        )}
        <span class="pgmw-grow" />
        {timeline.hasFindings && logLikelihood !== null && (
          <span
            class={classes("pgmw-hint", store.isStale.value && "pgmw-stale")}
            title={t("The natural log of the probability of all the findings")}
          >
            {tx("Log-likelihood {value}", { value: <b>{decimal(logLikelihood)}</b> })}
          </span>
        )}
        <Button pressed={takesTable} onClick={() => setTakesTable(!takesTable)}>
          {t("From a table…")}
        </Button>
        <Button
          disabled={!timeline.hasFindings}
          onClick={() => bridge.edit("retract", { names: null })}
        >
          {t("Retract all")}
        </Button>
      </div>
      {fewer !== null && fewer < timeline.seen && (
        <Banner tone="warning">
          <span>
            {t("There are findings up to step {last}, so the steps were kept.", {
              last: timeline.seen - 1,
            })}
          </span>
          <Button
            look="outlined"
            onClick={() => {
              setFewer(null);
              bridge.edit("set_steps", { steps: fewer, retract: true });
            }}
          >
            {t("Retract those after step {last}", { last: fewer - 1 })}
          </Button>
          <Button icon="close" label={t("Cancel")} onClick={() => setFewer(null)} />
        </Banner>
      )}
      {takesTable && (
        <TableEntry {...{ timeline, draft, setDraft }} close={() => setTakesTable(false)} />
      )}
      {isOpen && <Lanes timeline={timeline} impossible={time.impossible} paste={paste} />}
    </section>
  );
}
