/**
 * Keeps the preview in the saved notebook up to date. The kernel refreshes it through a display
 * id, which JupyterLab forgets when the page is reloaded, so the page also writes it where it can.
 */

import type { ReadonlySignal } from "@preact/signals";
import type { Refreshed } from "../generated/protocol";
import type { Notebook, WidgetModel } from "./host";

/** All the widgets of a notebook share one repeated save, whichever bundle they come from. */
type Shared = Notebook & { pgmwRefreshes?: Promise<unknown>; pgmwIsSaving?: boolean };

const DELAY_MS = 700;

export class SavedPreview {
  readonly #notebook: Shared | undefined;
  #timer = 0;
  #drawingMs = 0;
  #changes = 0;
  #changesDrawn = 0;
  #wasSavedEarly = false;

  constructor(
    private readonly model: WidgetModel,
    private readonly draw: () => Promise<Refreshed>,
    private readonly hasPendingEdits: () => boolean,
    private readonly isDead: ReadonlySignal<boolean>,
  ) {
    this.#notebook = model.widget_manager?.context;
    this.#notebook?.saveState?.connect(this.#followSave);
  }

  outdate(): void {
    this.#changes++;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(this.#refresh, DELAY_MS + 5 * this.#drawingMs);
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#notebook?.saveState?.disconnect(this.#followSave);
  }

  #refresh = async (): Promise<void> => {
    const changes = this.#changes;
    const done = await this.draw().catch(() => null);
    this.#changesDrawn = changes;
    this.#drawingMs = 1000 * (done?.seconds ?? 0);
    const preview = done?.preview;
    if (!preview) return;
    const token = String(this.model.get("_preview_token"));
    const [[kind, content]] = Object.entries(preview.data);
    for (const { outputs } of this.#notebook?.model?.cells ?? []) {
      for (let at = 0; outputs && at < outputs.length; at++) {
        const held = outputs.get(at).toJSON().data?.[kind];
        const isPreview = typeof held === "string" && held.includes(token);
        if (isPreview && held.trim() !== content) {
          outputs.set(at, { output_type: "display_data", ...preview });
        }
      }
    }
  };

  /** A save cannot wait for the kernel, so it is repeated once the preview has been refreshed. */
  #followSave = async (_: unknown, state: string): Promise<void> => {
    const notebook = this.#notebook as Shared;
    if (notebook.pgmwIsSaving || this.isDead.peek()) return;
    if (state === "started") {
      notebook.pgmwRefreshes = undefined;
      this.#wasSavedEarly = this.#changes > this.#changesDrawn || this.hasPendingEdits();
    } else if (state === "completed" && this.#wasSavedEarly) {
      const refreshes = Promise.all([notebook.pgmwRefreshes, this.#refresh()]);
      notebook.pgmwRefreshes = refreshes;
      await refreshes;
      if (notebook.pgmwRefreshes !== refreshes) return; // The last widget to join saves.
      notebook.pgmwIsSaving = true;
      await notebook.save().catch(() => {}); // The host reports a failed save itself.
      notebook.pgmwIsSaving = false;
    }
  };
}
