/** Lays the page out for paper, just before the browser prints it. */
import { options } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** `prepare` may return what puts the screen back afterwards. */
export function useBeforePrint(prepare: () => (() => void) | undefined): void {
  useLayoutEffect(() => {
    const listener = () =>
      renderAtOnce(() => {
        const restore = prepare();
        if (restore) window.addEventListener("afterprint", restore, { once: true });
      });
    window.addEventListener("beforeprint", listener);
    return () => window.removeEventListener("beforeprint", listener);
  }, []);
}

/** Preact renders in a microtask, and none runs until `window.print()` has made the sheets. */
function renderAtOnce(change: () => void): void {
  const usual = options.debounceRendering;
  const waiting: (() => void)[] = [];
  options.debounceRendering = (render) => waiting.push(render);
  try {
    change();
    for (const render of waiting) render();
  } finally {
    options.debounceRendering = usual;
  }
}
