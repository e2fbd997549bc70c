/** Files in and out through the browser. The kernel sees bytes, never a path. */
import type { Download } from "../generated/protocol";
import { bytesOf } from "../shared/bridge";
import { sendFile } from "../workspace/uploads";
import { showOverview } from "./actions";
import { dataOf } from "./panels/data/answers";
import type { EditorState } from "./state";

const DATA_HEIGHT = 560;

/** `open_file` takes a network or a table, by the file's name. `open_data` takes any as a table. */
type Opening = "open_file" | "open_data";

export async function openFile(
  editor: EditorState,
  file: File | undefined,
  opening: Opening = "open_file",
): Promise<void> {
  const { bridge } = editor;
  const before = dataOf(editor).peek()?.rows;
  const isOpened = await sendFile(bridge, file, (content) => {
    editor.focus.value = null;
    return bridge.edit(opening, content);
  });
  if (!isOpened) return;
  const rows = dataOf(editor).peek()?.rows;
  if (rows && rows !== before) {
    editor.panel.value = "data";
    editor.height.value = Math.max(editor.height.peek(), DATA_HEIGHT);
  }
  showOverview(editor);
}

export function chooseFile(editor: EditorState, opening?: Opening): void {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.addEventListener("change", () => openFile(editor, input.files?.[0], opening));
  input.click();
}

export function download(editor: EditorState, format: string, suffix: string): Promise<void> {
  return downloadAnswer(
    editor,
    editor.bridge.ask("export", { format }),
    editor.store.storage.peek().stem + suffix,
  );
}

export async function downloadAnswer(
  { bridge }: EditorState,
  answer: Promise<Download>,
  name: string,
): Promise<void> {
  const sent = await answer.catch(bridge.complain);
  if (!sent) return;
  const href = URL.createObjectURL(new Blob([bytesOf(sent.data)]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
