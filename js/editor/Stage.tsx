/** The canvas with what floats over it: messages, zoom buttons and the minimap. */

import { useEffect, useState } from "preact/hooks";
import { Button, Select } from "../shared/controls";
import { grouped, t, tn } from "../shared/messages";
import { Banner, Notice } from "../shared/Status";
import { Losses } from "../workspace/Losses";
import { StorageBanners } from "../workspace/Saving";
import { useAnswer } from "../workspace/store";
import * as act from "./actions";
import { Canvas } from "./canvas/Canvas";
import { Minimap } from "./canvas/Minimap";
import { Dialog } from "./Dialogs";
import { openFile } from "./files";
import { useEditor } from "./state";

export function Stage() {
  const editor = useEditor();
  const { camera, linking } = editor;
  const [isDropping, setDropping] = useState(false);
  const onDrag = (event: DragEvent, isOver: boolean) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    setDropping(isOver);
    if (event.type === "drop") openFile(editor, event.dataTransfer.files[0]);
  };
  return (
    <div
      class="pgmw-stage"
      role="none"
      data-dropping={isDropping || undefined}
      onDragOver={(event) => onDrag(event, true)}
      onDragLeave={(event) => onDrag(event, false)}
      onDrop={(event) => onDrag(event, false)}
    >
      <Canvas />
      <Welcome />
      <Minimap />
      <div class="pgmw-zoom">
        <Button icon="add" label={t("Zoom in")} shortcut="+" onClick={() => camera.zoomBy(1.25)} />
        <Button
          icon="minus"
          label={t("Zoom out")}
          shortcut="−"
          onClick={() => camera.zoomBy(0.8)}
        />
        <Button icon="fit" label={t("Fit")} shortcut="F" onClick={() => act.fit(editor)} />
      </div>
      <Losses />
      <Dialog />
      <div class="pgmw-messages">
        <StorageBanners onRestored={() => act.showOverview(editor)} />
        <NeighbourhoodBanner />
        {linking.value && !linking.value.to && (
          <Banner tone="info">
            <span>
              {t("Edge from {name}: click a node, or use the arrows and Enter.", {
                name: linking.value.from,
              })}
            </span>
            <Button icon="close" label={t("Cancel")} onClick={() => (linking.value = null)} />
          </Banner>
        )}
        <Notice />
      </div>
    </div>
  );
}

function Welcome() {
  const editor = useEditor();
  const { nodes, kind } = editor.store.graph.value;
  if (nodes.length || editor.newNode.value || editor.bridge.pending.value.length) return null;
  return (
    <div class="pgmw-welcome">
      <b>{t("Double-click anywhere to add a node")}</b>
      <span>
        {t("Then drag the dot under it to draw an edge, and click its name to fill in its table.")}
      </span>
      <span>{t("Or drop a network file here, or a table of data (CSV or Excel).")}</span>
      <div class="pgmw-welcome-kind">
        <Select
          label={t("Kind of model")}
          value={kind}
          options={[
            ["bayes_net", t("Bayesian network")],
            ["dynamic_net", t("Dynamic network")],
            ["markov_net", t("Markov network")],
            ["chain_graph", t("Chain graph")],
          ]}
          onChange={(chosen) => editor.bridge.edit("change_kind", { kind: chosen })}
        />
      </div>
    </div>
  );
}

function NeighbourhoodBanner() {
  const editor = useEditor();
  const { focus, neighbourhood } = editor;
  const { shape, byName, nodes } = editor.store.graph.value;
  const asked = focus.value && byName.has(focus.value.name) ? focus.value : null;
  const { value, stale } = useAnswer("neighbourhood", asked, shape);
  useEffect(() => {
    if (stale || neighbourhood.peek() === (value ?? null)) return;
    neighbourhood.value = value ?? null;
    if (value) act.fit(editor);
    else act.showOverview(editor);
  }, [value, stale]);
  if (!asked) return null;
  const step = (by: number) => () => (focus.value = { ...asked, depth: asked.depth + by });
  return (
    <Banner tone="info">
      <span>
        {tn(
          "Within {depth} of {name}: {shown} of {count} node",
          "Within {depth} of {name}: {shown} of {count} nodes",
          nodes.length,
          { ...asked, shown: value ? grouped(value.nodes.length) : "…" },
        )}
      </span>
      <Button icon="minus" label={t("Nearer")} disabled={asked.depth === 1} onClick={step(-1)} />
      <Button icon="add" label={t("Further")} disabled={asked.depth === 10} onClick={step(1)} />
      <Button look="outlined" onClick={() => (focus.value = null)}>
        {t("Show all")}
      </Button>
    </Banner>
  );
}
