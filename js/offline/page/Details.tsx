/** The selected node: its comment, all its states, and its tables to read. */
import { useState } from "preact/hooks";
import * as act from "../../editor/actions";
import { useEditor } from "../../editor/state";
import type { ExportedModel, ExportedPlan, ShownTable } from "../../generated/protocol";
import { Button } from "../../shared/controls";
import { decimal } from "../../shared/format";
import { t, tn } from "../../shared/messages";
import { NodeAnswer } from "../../workspace/NodeAnswer";

const ROWS_AT_ONCE = 200;

export function Details({ model }: { model: ExportedModel }) {
  const editor = useEditor();
  const node = editor.current.value;
  if (!node) return null;
  const { name } = node;
  const notes = [editor.labels.value.get(name), editor.comments.value.get(name)];
  return (
    <aside class="pgmw-side" aria-label={name}>
      <div class="pgmw-row pgmw-side-head">
        <b class="pgmw-grow pgmw-ellipsis">{name}</b>
        <Button
          icon="source"
          label={t("Dim what is separated from this node (S)")}
          pressed={editor.store.answers.value.source === name}
          onClick={() => act.toggleSource(editor, name)}
        >
          {t("Separation")}
        </Button>
        <Button icon="close" label={t("Close the panel")} onClick={() => act.select(editor, [])} />
      </div>
      <div key={name} class="pgmw-stack pgmw-side-body">
        {notes.map((note, at) => note && note !== name && <p key={at}>{note}</p>)}
        <NodeAnswer node={node} byForce={editor.byForce.value} tabbable />
        {model.shownTables
          .filter(({ nodes }) => nodes.includes(name))
          .map((table, at) => (
            <Table key={at} table={table} model={model} />
          ))}
      </div>
    </aside>
  );
}

function Table({ table, model }: { table: ShownTable; model: ExportedModel }) {
  const { title, hint, axes, column } = table;
  const { tables } = model.method as ExportedPlan;
  const values = typeof table.values === "number" ? tables[table.values] : table.values;
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const width = column.states.length;
  const rows = values.length / width;
  const statesOf = (row: number) =>
    axes.map(({ states }, axis) => {
      const stride = axes.slice(axis + 1).reduce((cells, each) => cells * each.states.length, 1);
      return states[Math.floor(row / stride) % states.length];
    });
  return (
    <div class="pgmw-stack pgmw-page-table">
      <b>{title}</b>
      {hint && <span class="pgmw-hint">{hint}</span>}
      <div>
        <table class="pgmw-table" aria-label={title}>
          <tr>
            {axes.map(({ name }, at) => (
              <th key={at} scope="col" data-axis>
                {name}
              </th>
            ))}
            {column.states.map((state) => (
              <th key={state} scope="col">
                {state}
              </th>
            ))}
          </tr>
          {Array.from({ length: Math.min(rows, shown) }, (_, row) => (
            <tr key={row}>
              {statesOf(row).map((state, at) => (
                <td key={at} data-axis>
                  {state}
                </td>
              ))}
              {values.slice(row * width, (row + 1) * width).map((value, at) => (
                <td key={`value ${at}`} title={String(value)}>
                  {decimal(value)}
                </td>
              ))}
            </tr>
          ))}
        </table>
      </div>
      {rows > shown && (
        <Button look="outlined" onClick={() => setShown(2 * shown)}>
          {tn("{count} more row…", "{count} more rows…", rows - shown)}
        </Button>
      )}
    </div>
  );
}
