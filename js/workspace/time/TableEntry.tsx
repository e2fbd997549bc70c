/** The form that takes a table as a dynamic network's findings. */
import { useState } from "preact/hooks";
import { Button, Select } from "../../shared/controls";
import { t } from "../../shared/messages";
import { useStore } from "../store";
import { sendFile } from "../uploads";
import type { Steps } from "./steps";

export interface TableDraft {
  text: string;
  column: string;
}

/** The one heading of copied cells that is no node, if there is just one. It is only offered. */
export function stepColumnIn(text: string, { nodes }: Steps): string {
  const [header] = text.trimStart().split(/\r?\n/, 1);
  const headings = header.split(header.includes("\t") ? "\t" : /[,;]/).map((each) => each.trim());
  const others = headings.filter((heading) => !nodes.some(({ name }) => name === heading));
  return others.length === 1 && headings.length > 1 ? others[0] : "";
}

interface Props {
  timeline: Steps;
  draft: TableDraft;
  setDraft(draft: TableDraft): void;
  close(): void;
}

export function TableEntry({ timeline, draft, setDraft, close }: Props) {
  const { bridge } = useStore();
  const { text, column } = draft;
  const [chosen, choose] = useState<string | null>(null);
  const reading = { time: column.trim(), unit: chosen };
  const chooseFile = () => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = async () => {
      const isRead = await sendFile(bridge, input.files?.[0], (file) =>
        bridge.edit("open_rows", { ...file, ...reading }),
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
        onInput={(event) => setDraft({ text: event.currentTarget.value, column })}
      />
      <div class="pgmw-stack">
        <div class="pgmw-row">
          <label class="pgmw-hint">
            {t("Column that numbers the steps, if any")}
            <input
              type="text"
              class="pgmw-field"
              value={column}
              onInput={(event) => setDraft({ text, column: event.currentTarget.value })}
            />
          </label>
          <div class="pgmw-hint pgmw-step-length">
            {t("Length of a step")}
            <Select
              label={t("Length of a step")}
              value={chosen ?? timeline.stepLength}
              placeholder={t("As the dates suggest")}
              options={timeline.stepLengths}
              onChange={choose}
            />
          </div>
        </div>
        <div class="pgmw-row">
          <Button
            look="primary"
            disabled={!text.trim()}
            onClick={async () => (await bridge.edit("paste_rows", { text, ...reading })) && close()}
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
