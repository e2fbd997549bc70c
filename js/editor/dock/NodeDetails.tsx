/** A node's name, states and comment, and what can be done with it. */
import { MOST_ROWS } from "../../generated/constants";
import { Button, TextField } from "../../shared/controls";
import { t } from "../../shared/messages";
import { LAYOUT } from "../../workspace/dragging";
import { type GraphNode, isDirected } from "../../workspace/graph";
import { NodeAnswer } from "../../workspace/NodeAnswer";
import { commitNumber } from "../../workspace/numbers/findings";
import { NumberField } from "../../workspace/numbers/NumberField";
import * as act from "../actions";
import { useEditor } from "../state";
import { Roles } from "./Roles";
import { TimePicker } from "./Time";

export function NodeDetails({ node }: { node: GraphNode }) {
  const editor = useEditor();
  const { name, states } = node;
  const { kind } = editor.store.graph.value;
  const isUtility = node.type === "utility";
  const isNumber = node.type === "density";
  // Several states can be typed at once. The commas in "(0, 5]" and "1,000 rpm" are part of one.
  const addStates = (text: string) => {
    const typed =
      text.match(
        /(?:[([（][^)\]）]*[)\]）]|(?<=\d),(?=0\d\d\b|\d{3}\s*[^\d\s,;])|[^,;，；、])+/g,
      ) ?? [];
    const added = typed.map((state) => state.trim()).filter(Boolean);
    if (added.length) editor.bridge.edit("add_states", { name, states: added });
  };
  return (
    <div class="pgmw-details pgmw-stack">
      <div class="pgmw-row pgmw-tight">
        <TextField
          class="pgmw-grow pgmw-name"
          label={t("Name")}
          value={name}
          onCommit={(text) => act.renameNode(editor, name, text)}
        />
        <Button
          icon="source"
          label={t("Dim what is separated from this node")}
          shortcut="S"
          pressed={editor.store.answers.value.source === name}
          onClick={() => act.toggleSource(editor, name)}
        />
        <Button
          icon="near"
          label={t("Show its neighbourhood")}
          shortcut="B"
          pressed={editor.focus.value?.name === name}
          onClick={() => act.toggleNeighbourhood(editor, name)}
        />
        <SelectionButtons />
      </div>
      {isDirected(kind) && kind !== "dynamic_net" && <KindPicker node={node} />}
      <TimePicker names={[name]} />
      {states.length > MOST_ROWS && <NodeAnswer node={node} tabbable />}
      <div hidden={isUtility || isNumber}>
        {states.map((state, at) => (
          <div key={at} class="pgmw-row pgmw-tight pgmw-state">
            <TextField
              class="pgmw-grow"
              label={t("State {number}", { number: at + 1 })}
              value={state}
              onCommit={(text) => editor.bridge.edit("rename_state", { name, state, new: text })}
            />
            <Button
              icon="collapse"
              label={t("Move {state} up", { state })}
              disabled={at === 0}
              onClick={() => editor.bridge.edit("move_state", { name, state, by: -1 })}
            />
            <Button
              icon="close"
              label={t("Remove the state {state}", { state })}
              disabled={states.length === 1}
              onClick={() => editor.bridge.edit("remove_state", { name, state })}
            />
          </div>
        ))}
      </div>
      {isNumber && <Known name={name} />}
      {!isUtility && !isNumber && (
        <TextField
          label={t("Add a state")}
          placeholder={
            node.type === "options"
              ? t("Add an option, or: buy, rent, wait")
              : t("Add a state, or: low, mid, high")
          }
          value=""
          onCommit={addStates}
        />
      )}
      {(node.type === "probabilities" || isNumber) && <Roles name={name} />}
      <TextField
        label={t("Comment")}
        placeholder={t("Comment")}
        value={editor.comments.value.get(name) ?? ""}
        onCommit={(text) => editor.bridge.edit("set_comment", { name, text }, LAYOUT)}
      />
    </div>
  );
}

/** What is known of a number, and whether it was seen or set by force. */
function Known({ name }: { name: string }) {
  const { store } = useEditor();
  const finding = store.findings.value.get(name);
  const span = finding && "low" in finding && finding.kind !== "range" ? finding : undefined;
  return (
    <div class="pgmw-row">
      <span class="pgmw-hint">{t("Known")}</span>
      <NumberField name={name} />
      <Button
        label={t("Set this value by force, which cuts it off from its causes")}
        pressed={finding?.kind === "do"}
        disabled={!span}
        onClick={() => span && commitNumber(store, name, span, span.kind !== "do")}
      >
        {t("do")}
      </Button>
    </div>
  );
}

const KINDS = {
  probabilities: "chance",
  density: "number",
  options: "decision",
  utility: "utility",
};

function KindPicker({ node: { name, type } }: { node: GraphNode }) {
  const editor = useEditor();
  const present = KINDS[type];
  async function choose(kind: string) {
    const isDone = await editor.bridge.edit("set_node_kind", { name, kind });
    if (isDone && kind === "number" && editor.selected.peek().includes(name)) {
      act.openTable(editor, name);
    }
  }
  const kinds = [
    ["chance", t("Chance"), t("Something uncertain, with a table of probabilities")],
    ["number", t("Number"), t("An uncertain quantity, with an equation")],
    ["decision", t("Decision"), t("Something that you choose")],
    ["utility", t("Utility"), t("A gain or a cost, which follows from its parents")],
  ];
  return (
    <div class="pgmw-row pgmw-tight pgmw-kinds" role="group" aria-label={t("Kind of node")}>
      {kinds.map(([kind, title, meaning]) => (
        <Button key={kind} label={meaning} pressed={kind === present} onClick={() => choose(kind)}>
          {title}
        </Button>
      ))}
    </div>
  );
}

export function SelectionButtons() {
  const editor = useEditor();
  const names = editor.selected.value;
  const areCollapsed = names.every((name) => editor.collapsed.value.has(name));
  return (
    <>
      <Button
        icon={areCollapsed ? "down" : "collapse"}
        label={areCollapsed ? t("Expand") : t("Collapse")}
        shortcut="C"
        onClick={() => act.toggleCollapsed(editor, names)}
      />
      <Button icon="trash" label={t("Delete")} onClick={() => act.deleteSelection(editor)} />
    </>
  );
}
