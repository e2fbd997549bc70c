/**
 * The module that every widget gives to anywidget. A page never frees a module that it has
 * imported, and JupyterLab never frees a closed widget's state, which it may also save. So the real
 * script and style travel as data, and are moved from the state to one copy for the whole page.
 */
import {
  adoptSheet,
  hasNoKernel,
  importScript,
  previewSelector,
  sheetOf,
  type WidgetModel,
} from "../shared/host";
import type { Catalogue } from "../shared/messages";

type Context = { model: WidgetModel; el: HTMLElement };
/** English needs no catalogue. */
type Code = [script: string, style: string, catalogue?: Catalogue];

interface Shared {
  code?: Code;
  module?: Promise<{ default: { render(context: Context, catalogue?: Catalogue): () => void } }>;
  sheet?: CSSStyleSheet;
}

const ASK_AFTER_MS = 200;
const ASK_AGAIN_MS = 10_000;

const page = globalThis as { pgmWidgetsByDigest?: Record<string, Shared> };

function share(model: WidgetModel): Shared {
  page.pgmWidgetsByDigest ??= {};
  const digest = model.get("_code_digest") as string;
  page.pgmWidgetsByDigest[digest] ??= {};
  const shared = page.pgmWidgetsByDigest[digest];
  const code = (model.get("_code") as string[] | null)?.splice(0);
  if (code?.length) shared.code ??= code as Code;
  return shared;
}

/** Only a kernel's first widget of a kind brings the code, and this page may not have seen it. */
async function awaitCode(model: WidgetModel, shared: Shared): Promise<void> {
  const step = 20;
  for (let ms = 0; !shared.code; ms += step) {
    if (ms >= ASK_AFTER_MS && hasNoKernel(model)) return;
    if (ms % ASK_AGAIN_MS === ASK_AFTER_MS) model.send({ wantsCode: true });
    await new Promise((done) => setTimeout(done, step));
  }
}

/** Stands in for shared/messages.ts, which would bring Preact into every widget's saved state. */
function t(template: string, code?: Code): string {
  return code?.[2]?.texts[template]?.[0] ?? template;
}

export default {
  initialize({ model }: Context) {
    const shared = share(model);
    model.on("change:_code", () => share(model));
    model.on("msg:custom", (message?: { code?: Code }) => {
      shared.code ??= message?.code;
    });
  },
  async render(context: Context) {
    const { model, el } = context;
    const shared = share(model);
    await awaitCode(model, shared);
    // Sphinx moves a picture to a file, which hides its token, so any caption is a sign of one.
    const standIn = `${previewSelector(model)}, .pgmw-caption`;
    if (!shared.code || (hasNoKernel(model) && document.querySelector(standIn))) {
      el.innerHTML = '<small role="status" data-kernel="dead"></small>';
      el.children[0].className = model.get("_preview_token") as string;
      el.children[0].textContent = t("No kernel: run the cell again", shared.code);
      return;
    }
    shared.sheet ??= sheetOf(shared.code[1]);
    adoptSheet(el, shared.sheet);
    shared.module ??= importScript(shared.code[0]);
    return (await shared.module).default.render(context, shared.code[2]);
  },
};
