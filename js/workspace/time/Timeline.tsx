/** The strip of a dynamic network's steps: what is shown of them, and the evidence at each. */
import { useState } from "preact/hooks";
import { Button, TextField } from "../../shared/controls";
import { classes, decimal } from "../../shared/format";
import { t, tx } from "../../shared/messages";
import { useStore } from "../store";
import { sendFile } from "../uploads";
import { Lanes } from "./Lanes";
import { showStep, wantedStep } from "./steps";
import "./timeline.css";

/** Without a canvas there is no unrolled graph to offer. */
export function Timeline({ hasCanvas = true }: { hasCanvas?: boolean }) {
  const store = useStore();
  const { bridge } = store;
  const [timeline, { time }] = [store.timeline.value, store.answers.value];
  const [isOpen, setOpen] = useState(true);
  const [takesTable, setTakesTable] = useState(false);
  if (!timeline?.nodes.length || !time) return null;
  const { steps, logLikelihood } = timeline;
  const step = wantedStep(store);
  const whole = (use: (count: number) => unknown) => (text: string) =>
    /^\d{1,9}$/.test(text)
      ? use(Number(text))
      : bridge.complain(t("Steps are counted in whole numbers, unlike “{text}”.", { text }));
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
            onCommit={whole((steps) => bridge.edit("set_steps", { steps }))}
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
      {takesTable && <TableEntry close={() => setTakesTable(false)} />}
      {isOpen && <Lanes timeline={timeline} impossible={time.impossible} />}
    </section>
  );
}

function TableEntry({ close }: { close(): void }) {
  const { bridge } = useStore();
  const [text, setText] = useState("");
  const [column, setColumn] = useState("");
  const time = column.trim();
  const chooseFile = () => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = async () => {
      const isRead = await sendFile(bridge, input.files?.[0], (file) =>
        bridge.edit("open_rows", { ...file, time }),
      );
      if (isRead) close();
    };
    input.click();
  };
  return (
    <div class="pgmw-row pgmw-table-entry">
      <textarea
        class="pgmw-field pgmw-grow"
        aria-label={t("Rows of findings")}
        placeholder={t(
          "Paste cells here: the names of nodes, and then a row for each step. An empty cell is a gap.",
        )}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="pgmw-stack">
        <label class="pgmw-hint">
          {t("Column that numbers the steps (time=), if any")}
          <input
            type="text"
            class="pgmw-field"
            value={column}
            onInput={(event) => setColumn(event.currentTarget.value)}
          />
        </label>
        <div class="pgmw-row">
          <Button
            look="primary"
            disabled={!text.trim()}
            onClick={async () => (await bridge.edit("paste_rows", { text, time })) && close()}
          >
            {t("Use these rows")}
          </Button>
          <Button look="outlined" onClick={chooseFile}>
            {t("Open a file…")}
          </Button>
        </div>
      </div>
    </div>
  );
}
