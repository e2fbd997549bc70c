/** The selected node's table or potentials: which one to show, and in what form. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Draft } from "../../grid/draft";
import { isRelabelling } from "../../grid/reshaping";
import type { Rows, Sheet } from "../../grid/sheet";
import { floatsOf } from "../../shared/bridge";
import { Button, Chip, Select } from "../../shared/controls";
import { t } from "../../shared/messages";
import { Banner } from "../../shared/Status";
import { type GraphNode, isDirected, parentName } from "../../workspace/graph";
import { followNames, useRemembered } from "../../workspace/memory";
import { useAnswer } from "../../workspace/store";
import { dropTypeAhead } from "../actions";
import { definitionOf } from "../definition";
import { useEditor } from "../state";
import { FormPicker, Proposal } from "./Forms";
import { SheetEditor } from "./SheetEditor";

/** More edges than this are listed in a menu, or they would leave no room for the table. */
const MOST_CHIPS = 14;

/** A decision has no table, only what is known when it is made. */
export function DecisionPane({ node }: { node: GraphNode }) {
  const editor = useEditor();
  useLayoutEffect(() => dropTypeAhead(editor), [editor.tableFocus.value]);
  return (
    <div class="pgmw-table-pane">
      <div class="pgmw-row pgmw-wrap pgmw-table-tools">
        <span class="pgmw-hint">{t("Known when deciding:")}</span>
        <Neighbours node={node} />
      </div>
      <div class="pgmw-stack pgmw-decision-hint">
        <span class="pgmw-hint">
          {t(
            "A decision has no table. It sees its parents, and remembers all that earlier decisions saw and did. Its card shows the expected utility of taking each option now.",
          )}
        </span>
        <Button look="outlined" onClick={() => (editor.panel.value = "policy")}>
          {t("Show the policy")}
        </Button>
      </div>
    </div>
  );
}

interface Props {
  node: GraphNode;
  tabs: ComponentChildren;
  /** The first step of the start table that is open in place of the usual one. */
  start?: number;
}

export function TablePane({ node, tabs, start }: Props) {
  const editor = useEditor();
  const { bridge, store } = editor;
  const { kind, shape } = store.graph.value;
  const scopes = useAnswer("scopes", isDirected(kind) ? null : { name: node.name }, shape);
  const [chosen, choose] = useRemembered<string[]>("potential", [], followNames);
  const wanted = editor.tableFocus.value.scope;
  useLayoutEffect(() => void (wanted && choose(wanted)), [wanted]);
  const offered = scopes.value?.filter((each) => each.includes(node.name)) ?? [];
  const scope =
    offered.find((each) => JSON.stringify(each) === JSON.stringify(chosen)) ??
    offered[1] ??
    (start === undefined ? [node.name] : [String(start), node.name]);
  // An accepted edit that changed nothing must also bring the table back in step.
  const [edits, setEdits] = useState(0);
  // Typing need not wait for the grid's own edits, but must wait for any that can reshape it.
  const epoch = JSON.stringify([scope, shape, bridge.modelEdits.value]);
  const version = { epoch, numbers: store.tables.value.numbers, edits };
  const answer = useAnswer("sheet", scopes.stale && !offered.length ? null : { scope }, version);
  const isCurrent =
    answer.version?.epoch === epoch &&
    !scopes.stale &&
    !bridge.pending.value.some(({ about }) => about === "model");
  const sent = answer.value;
  const sheet = useMemo(
    () => sent && { ...sent, values: floatsOf(sent.values), defaults: new Set(sent.defaults) },
    [sent],
  );
  const send = (rows: Rows, about = "table") =>
    bridge
      .edit(
        "edit_table",
        {
          scope: sheet?.scope ?? [],
          key: sheet?.key ?? "",
          rows: [...rows.keys()],
          values: [...rows.values()],
        },
        about,
      )
      .finally(() => setEdits((count) => count + 1));
  const draft = useDraft(sheet);
  if (sheet) draft?.update(sheet, send);
  useLayoutEffect(() => {
    editor.readyTable.value = isCurrent && sheet ? node.name : null;
    if (isCurrent && !sheet) dropTypeAhead(editor);
    return () => {
      editor.readyTable.value = null;
    };
  }, [isCurrent, !sheet, node.name]);

  const [proposed, propose] = useState<string>();
  useLayoutEffect(() => propose(undefined), [shape, sheet?.form]);
  const { Settings } = definitionOf(sheet?.form);
  const footer = proposed ? (
    <Proposal node={node} form={proposed} close={() => propose(undefined)} />
  ) : (
    sheet?.rule &&
    Settings && (
      <Settings
        node={sheet.column}
        {...sheet.rule}
        onChange={(variable, state) => bridge.edit("set_off", { name: node.name, variable, state })}
      />
    )
  );
  const heading = isDirected(kind) ? (
    <>
      {tabs}
      {start === undefined && <FormPicker {...{ node, propose }} />}
    </>
  ) : (
    <Select
      label={t("Potential")}
      value={JSON.stringify(scope)}
      options={offered.map((each) => [JSON.stringify(each), `φ(${each.join(", ")})`] as const)}
      onChange={(picked) => choose(JSON.parse(picked))}
    />
  );
  if (sheet && draft) {
    return (
      <SheetEditor
        key={draft}
        scope={sheet.scope}
        rule={sheet.rule}
        hint={sheet.hint}
        {...{ draft, isCurrent, send, footer }}
      >
        {heading}
        {start === undefined && <Neighbours node={node} />}
      </SheetEditor>
    );
  }
  return (
    <div class="pgmw-table-pane">
      <div class="pgmw-row pgmw-wrap pgmw-table-tools">
        {heading}
        <Neighbours node={node} />
      </div>
      {answer.error && !answer.stale && (
        <Banner tone="warning">
          <span>{answer.error}</span>
        </Banner>
      )}
      {footer}
    </div>
  );
}

/** Typed rows are kept when the table changes shape, or another node is selected. */
function useDraft(sheet: Sheet | undefined): Draft | undefined {
  const editor = useEditor();
  const { drafts } = editor;
  const held = useRef<Draft | undefined>(undefined);
  const [before, name] = [held.current, sheet?.column.name ?? ""];
  const isKept = sheet && before && isRelabelling(before.sheet, sheet);
  const earlier = isKept ? before : drafts.peek().get(name);
  held.current = sheet && (earlier?.following(sheet) ?? new Draft(sheet));
  const draft = held.current;
  useLayoutEffect(() => {
    if (!draft) return;
    // Keys held for a cell of the old table have no place in one of another shape.
    if (before && before !== draft && !editor.tableFocus.peek().count) dropTypeAhead(editor);
    const others = () => [...drafts.peek()].filter(([, each]) => each !== draft);
    drafts.value = new Map([...others(), [name, draft]]);
    return () => {
      if (!draft.leave()) drafts.value = new Map(others());
    };
  }, [draft, name]);
  return draft;
}

/** The edges that shape this table, which is also the way to edit them without a pointer. */
export function Neighbours({ node: { name, inTime } }: { node: GraphNode }) {
  const editor = useEditor();
  const { edges, nodes, kind } = editor.store.graph.value;
  const joined = edges.filter((edge) => edge.to === name || (!edge.directed && edge.from === name));
  const others = joined.map((edge) => (edge.to === name ? parentName(edge) : edge.to));
  const free = nodes.flatMap((other) =>
    other.name === name || other.type === "utility" || others.includes(other.name)
      ? []
      : other.name,
  );
  // Each node in time is also on offer at the shortest lag that it does not have yet.
  const earlier = nodes.flatMap(({ name: from, inTime: isOffered }) => {
    let lag = 1;
    while (inTime && others.includes(parentName({ from, lag }))) lag++;
    return inTime && isOffered ? { from, lag } : [];
  });
  const add = (first: string, undirected: boolean) => {
    const lagged = earlier.find((each) => parentName(each) === first);
    if (lagged)
      editor.bridge.edit("add_lagged_edge", { first: lagged.from, second: name, lag: lagged.lag });
    else editor.bridge.edit("add_edge", { first, second: name, undirected });
  };
  const adder = (undirected: boolean) => (
    <Select
      label={undirected ? t("Add a neighbour") : t("Add a parent")}
      value=""
      placeholder={undirected ? t("Add neighbour…") : t("Add parent…")}
      options={[...free, ...earlier.map(parentName)]}
      onChange={(first) => add(first, undirected)}
    />
  );
  const remove = (other: string) =>
    editor.bridge.edit("delete", { names: [], edges: [[other, name]] });
  return (
    <>
      {others.length > MOST_CHIPS ? (
        <Select
          label={t("Remove an edge")}
          value=""
          placeholder={t("Remove one of {count} edges…", { count: others.length })}
          options={others}
          onChange={remove}
        />
      ) : (
        others.map((other) => (
          <Chip
            key={other}
            removeLabel={t("Remove the edge from {name}", { name: other })}
            onRemove={() => remove(other)}
          >
            {other}
          </Chip>
        ))
      )}
      {kind !== "markov_net" && adder(false)}
      {!isDirected(kind) && adder(true)}
    </>
  );
}
