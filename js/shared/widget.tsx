/** Turns a component into an anywidget module. */

import { type ComponentChildren, createContext, render } from "preact";
import { useContext } from "preact/hooks";
import { Bridge } from "./bridge";
import { hasNoKernel, previewSelector, type WidgetModel } from "./host";
import { type Catalogue, catalogue } from "./messages";
import type { Protocol } from "./protocol";
import "./base.css";

const BridgeContext = createContext<Bridge | null>(null);
const HostContext = createContext<HTMLElement | null>(null);

/** The element that the notebook gave the widget to draw in. */
export function useHostElement(): HTMLElement {
  return useContext(HostContext) as HTMLElement;
}

/** `P` is the protocol of the widget that the component is part of. */
export function useBridge<P extends Protocol = Protocol>(): Bridge<P> {
  return useContext(BridgeContext) as Bridge<P>;
}

const HOST_EVENTS = ["keydown", "keyup", "keypress", "copy", "cut", "paste"];

/** The one shortcut that the notebook should still hear. */
function isSave(event: Event): boolean {
  return event instanceof KeyboardEvent && (event.ctrlKey || event.metaKey) && event.key === "s";
}

export function defineWidget<P extends Protocol>(
  content: (bridge: Bridge<P>) => ComponentChildren,
) {
  return {
    render({ model, el }: { model: WidgetModel; el: HTMLElement }, translation?: Catalogue) {
      if (translation) catalogue.value = translation;
      const bridge = new Bridge<P>(model, el.getRootNode() instanceof ShadowRoot); // As in marimo.
      const root = document.createElement("div");
      root.className = "pgmw tex2jax_ignore mathjax_ignore";
      root.tabIndex = -1;
      root.lang = catalogue.peek().language;
      // Otherwise a key pressed here would also add, cut or delete the notebook's cells.
      root.dataset.lmSuppressShortcuts = "true";
      for (const type of HOST_EVENTS) {
        root.addEventListener(type, (event) => isSave(event) || event.stopPropagation());
      }
      for (const type of ["pointerover", "focusin"])
        root.addEventListener(type, () => bridge.approach());
      const onSave = (event: KeyboardEvent) => {
        if (!isSave(event) || !root.matches(":focus-within")) return;
        delete root.dataset.lmSuppressShortcuts;
        setTimeout(() => (root.dataset.lmSuppressShortcuts = "true"));
      };
      window.addEventListener("keydown", onSave, true);
      const style = hidePreview(model);
      el.append(style, root);
      render(
        <HostContext.Provider value={el}>
          <BridgeContext.Provider value={bridge}>{content(bridge)}</BridgeContext.Provider>
        </HostContext.Provider>,
        root,
      );
      const watcher = keepFocusInside(root);
      return () => {
        window.removeEventListener("keydown", onSave, true);
        watcher.disconnect();
        render(null, root);
        bridge.close();
        style.remove();
        root.remove();
      };
    },
  };
}

/** The preview is the output that stands in for this widget where it cannot run. */
function hidePreview(model: WidgetModel): HTMLStyleElement {
  const style = document.createElement("style");
  if (hasNoKernel(model)) return style;
  const preview = previewSelector(model);
  const row = `.jp-OutputArea-child:has(${preview})`;
  // A caption has no token. Where its row cannot be found, any live widget hides it.
  const caption = `${row} + :has(.pgmw-caption), .pgmw-caption:not(.jp-OutputArea-child *)`;
  style.textContent = `${preview}, ${row}, ${caption} { display: none !important }`;
  return style;
}

/** When the focused element is removed, keys would go to the notebook. Take the focus back. */
function keepFocusInside(root: HTMLElement): MutationObserver {
  let focused: Element | null = null;
  let home = root;
  root.addEventListener("focusin", (event) => {
    focused = event.target as Element;
    // The canvas gets the focus back only if it had it, since a stray key there deletes a node.
    home = focused.closest<HTMLElement>("[data-home]") ?? root;
  });
  root.addEventListener("focusout", () => {
    const left = focused;
    // Removal also fires this event, before the element has gone.
    setTimeout(() => {
      if (focused === left && left?.isConnected && !left.matches(":focus")) focused = null;
    });
  });
  const watcher = new MutationObserver(() => {
    if (!focused || focused.isConnected) return;
    focused = null;
    if (document.activeElement !== document.body) return;
    (home.isConnected ? home : root).focus({ preventScroll: true });
  });
  watcher.observe(root, { childList: true, subtree: true });
  return watcher;
}
