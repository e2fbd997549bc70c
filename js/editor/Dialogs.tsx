/** Dialogs that cover the canvas: the shortcuts, earlier work, and the model as Python. */
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../shared/controls";
import { t, tLater } from "../shared/messages";
import { Answered } from "../shared/Status";
import { useQuestion } from "../workspace/store";
import { SHORTCUTS } from "./keys";
import { deferred } from "./panels/deferred";
import { useEditor } from "./state";

export function Dialog() {
  const { dialog } = useEditor();
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.focus({ preventScroll: true }), [dialog.value]);
  if (!dialog.value) return null;
  const [title, Content] = DIALOGS[dialog.value];
  return (
    <div ref={box} class="pgmw-dialog pgmw-stack" role="dialog" aria-label={title()} tabIndex={-1}>
      <div class="pgmw-row">
        <b class="pgmw-grow">{title()}</b>
        <Button icon="close" label={t("Close")} onClick={() => (dialog.value = null)} />
      </div>
      <Content />
    </div>
  );
}

function Shortcuts() {
  return (
    <div class="pgmw-shortcuts">
      {SHORTCUTS.map(({ title, shortcuts }) => (
        <div key={title}>
          <div class="pgmw-heading">{title()}</div>
          {shortcuts.map(({ keys, does }) => (
            <div key={does} class="pgmw-row">
              <span class="pgmw-grow">{does()}</span>
              <kbd>{typeof keys === "string" ? keys : keys()}</kbd>
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}

/** The code is shown as well, since a page may be refused the clipboard. */
function Python() {
  const { bridge } = useEditor();
  const code = useQuestion("python_code", {});
  useEffect(() => {
    if (!code.value) return;
    navigator.clipboard?.writeText(code.value).then(
      () => bridge.say(t("Copied to the clipboard.")),
      () => bridge.say(t("Select the code to copy it.")),
    );
  }, [code.value]);
  return (
    <Answered answer={code}>
      {(text) => <textarea class="pgmw-code" aria-label={t("Python code")} readOnly value={text} />}
    </Answered>
  );
}

const DIALOGS = {
  shortcuts: [tLater("Keyboard shortcuts"), Shortcuts],
  earlier_work: [tLater("Earlier work"), deferred("EarlierWorkList")],
  python: [tLater("This model as Python"), Python],
} as const;
