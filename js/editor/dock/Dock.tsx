/** The strip under the canvas, where the selected node is edited. */
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "../../shared/controls";
import { t, tn } from "../../shared/messages";
import type { GraphNode } from "../../workspace/graph";
import { copyNodes } from "../actions";
import { deferred } from "../panels/deferred";
import { useEditor } from "../state";
import { NodeDetails, SelectionButtons } from "./NodeDetails";
import { DecisionPane, TablePane } from "./TablePane";
import { StepTabs, TimePicker, UnrollingHint, useFirstSteps } from "./Time";
import "./dock.css";

const EquationPane = deferred("EquationPane");

export function Dock() {
  const editor = useEditor();
  const dock = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!editor.dockCalls.value) return;
    // Not at once: the second half of a double-click must find the card where it was.
    const reveal = () => dock.current?.scrollIntoView({ block: "nearest", behavior: "smooth" });
    const timer = setTimeout(reveal, 450);
    return () => clearTimeout(timer);
  }, [editor.dockCalls.value]);
  if (!editor.isDockOpen.value) return null;
  const [node, count] = [editor.current.value, editor.selected.value.length];
  if (editor.store.isUnrolled.value) {
    return count ? (
      <div class="pgmw-row pgmw-unrolled-hint">
        <UnrollingHint />
      </div>
    ) : null;
  }
  return (
    <section ref={dock} class="pgmw-dock" aria-label={t("Selected node")}>
      {node && count === 1 ? (
        <>
          <NodeDetails key={node.index} node={node} />
          <Definition key={`definition-${node.index}`} node={node} />
        </>
      ) : (
        <div class="pgmw-row pgmw-dock-hint">
          {count ? (
            <>
              {tn("{count} node selected", "{count} nodes selected", count)}
              <Button
                icon="copy"
                label={t("Copy")}
                shortcut="Ctrl+C"
                onClick={() => copyNodes(editor)}
              />
              <SelectionButtons />
              <TimePicker names={editor.selected.value} />
            </>
          ) : (
            t("Click a node's name to edit its states and table.")
          )}
        </div>
      )}
      <Button
        icon="close"
        label={t("Close the table")}
        onClick={() => (editor.isDockOpen.value = false)}
      />
    </section>
  );
}

/** A node with lagged parents opens on its usual table, unless only an earlier one is unfilled. */
function Definition({ node }: { node: GraphNode }) {
  const { equations, tables } = useEditor().store;
  const steps = useFirstSteps(node);
  const [chosen, choose] = useState(() => {
    const own = tables.peek().unfilledSteps.find(([name]) => name === node.name)?.[1];
    return own === steps.at(-1) ? undefined : own;
  });
  const start = steps.slice(0, -1).find((step) => step === chosen);
  // The usual table is not remembered by its first step, which a longer lag gives to a start table.
  const open = (step: number) => choose(step === steps.at(-1) ? undefined : step);
  // Nor may a start table that has gone be opened again by a later lag.
  useLayoutEffect(() => choose(start), [start]);
  const tabs = <StepTabs node={node} open={start ?? Math.max(...steps)} choose={open} />;
  if (node.type === "options") return <DecisionPane node={node} />;
  return start === undefined && equations.value.has(node.name) ? (
    <EquationPane key={node.name} {...{ node, tabs }} />
  ) : (
    <TablePane key={`table-${start}`} {...{ node, tabs, start }} />
  );
}
