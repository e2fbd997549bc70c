/** The editor's top bar: the File menu, drawing tools, search, and the buttons that open panels. */

import { useEffect } from "preact/hooks";
import type { Formats } from "../generated/protocol";
import { Button } from "../shared/controls";
import { t } from "../shared/messages";
import { Popover } from "../shared/Popover";
import { useAnswer } from "../workspace/store";
import * as act from "./actions";
import { chooseFile, download } from "./files";
import { panelsFor } from "./panels";
import { GROUPS } from "./panels/panel";
import { Search } from "./Search";
import { type EditorState, useEditor } from "./state";

export function Toolbar() {
  const editor = useEditor();
  const { bridge, panel, drawsUndirected } = editor;
  const { kind } = editor.store.graph.value;
  const panels = panelsFor(editor);
  const isEditable = !editor.store.isUnrolled.value;
  // The switch means another edge in each kind of network, so it must be pressed afresh.
  useEffect(() => {
    drawsUndirected.value = false;
  }, [kind]);
  const groups = new Set(panels.flatMap(({ group }) => group ?? []));
  return (
    <div class="pgmw-toolbar" role="toolbar" aria-label={t("Editor")}>
      <Popover title={t("File")}>{(close) => <FileMenu close={close} />}</Popover>
      <span class="pgmw-divider" />
      {isEditable && (
        <Button
          icon="add"
          label={t("Add a node")}
          shortcut="N"
          onClick={() => act.beginNode(editor)}
        >
          {t("Node")}
        </Button>
      )}
      {kind === "chain_graph" && (
        <Button
          label={t("Draw new edges without arrowheads")}
          pressed={drawsUndirected.value}
          onClick={() => (drawsUndirected.value = !drawsUndirected.value)}
        >
          {t("Undirected")}
        </Button>
      )}
      {kind === "bayes_net" && isEditable && (
        <Button
          icon="bidirected"
          label={t("Draw new edges as hidden common causes")}
          pressed={drawsUndirected.value}
          onClick={() => (drawsUndirected.value = !drawsUndirected.value)}
        />
      )}
      <History />
      {isEditable && (
        <Button
          icon="layout"
          label={t("Lay out")}
          shortcut="L"
          onClick={() => act.autoLayout(editor)}
        />
      )}
      <span class="pgmw-divider" />
      <Search />
      <span class="pgmw-grow" />
      {panels
        .filter(({ group }) => !group)
        .map(({ id, title }) => (
          <Button
            key={id}
            pressed={panel.value === id}
            onClick={() => (panel.value = panel.value === id ? null : id)}
          >
            {title()}
          </Button>
        ))}
      <span class="pgmw-explain">
        <Popover title={t("Explain")}>
          {(close) => (
            <div class="pgmw-menu-columns">
              {[...groups].map((group) => (
                <div key={group} class="pgmw-menu">
                  <div class="pgmw-heading">{GROUPS[group]()}</div>
                  {panels
                    .filter((each) => each.group === group)
                    .map(({ id, title }) => (
                      <Button
                        key={id}
                        pressed={panel.value === id}
                        onClick={() => {
                          panel.value = id;
                          close();
                        }}
                      >
                        {title()}
                      </Button>
                    ))}
                </div>
              ))}
            </div>
          )}
        </Popover>
      </span>
      <span class="pgmw-divider" />
      <Button
        icon="expand"
        label={t("Full screen")}
        onClick={() => toggleFullScreen(editor).catch(bridge.complain)}
      />
      <Button
        icon="help"
        label={t("Shortcuts")}
        shortcut="?"
        onClick={() => (editor.dialog.value = "shortcuts")}
      />
    </div>
  );
}

function History() {
  const { bridge, store } = useEditor();
  const { undo, redo } = store.answers.value;
  return (
    <>
      <Button
        icon="undo"
        label={undo ? t("Undo {action}", { action: undo }) : t("Undo")}
        shortcut="Ctrl+Z"
        disabled={!undo && !bridge.pending.value.length}
        onClick={() => bridge.edit("undo")}
      />
      <Button
        icon="redo"
        label={redo ? t("Redo {action}", { action: redo }) : t("Redo")}
        shortcut="Ctrl+Y"
        disabled={!redo}
        onClick={() => bridge.edit("redo")}
      />
    </>
  );
}

async function toggleFullScreen({ camera }: EditorState): Promise<void> {
  if (document.fullscreenElement) await document.exitFullscreen();
  else await camera.element?.closest(".pgmw")?.requestFullscreen();
}

function FileMenu({ close }: { close(): void }) {
  const editor = useEditor();
  const formats = useAnswer("formats", {}).value;
  const item = (text: string, run: () => unknown, hint?: string) => (
    <Button
      key={text}
      onClick={() => {
        close();
        run();
      }}
    >
      {text}
      {hint && <span class="pgmw-hint pgmw-menu-hint">{hint}</span>}
    </Button>
  );
  const downloads = (list: Formats["models"] = []) =>
    list.map(([id, title, suffix]) => item(title, () => download(editor, id, suffix), suffix));
  return (
    <div class="pgmw-file-menu">
      <div class="pgmw-menu">
        {item(t("Open…"), () => chooseFile(editor))}
        {item(t("Open data…"), () => chooseFile(editor, "open_data"), ".csv .xlsx")}
        {item(t("Earlier work…"), () => (editor.dialog.value = "earlier_work"))}
        {item(t("Share as a page"), () => download(editor, "page", ".html"), ".html")}
        {item(t("Copy as Python"), () => (editor.dialog.value = "python"))}
        <div class="pgmw-heading">{t("Download a picture")}</div>
        {downloads(formats?.pictures)}
      </div>
      <div class="pgmw-menu">
        <div class="pgmw-heading">{t("Download the model")}</div>
        {downloads(formats?.models)}
      </div>
    </div>
  );
}
