/**
 * Fetches the components of on_demand.ts from the kernel when one is first shown. All the editors
 * on a page then share them.
 */
import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Bridge } from "../../shared/bridge";
import { Button } from "../../shared/controls";
import { adoptSheet, importScript, sheetOf } from "../../shared/host";
import { t } from "../../shared/messages";
import { Banner } from "../../shared/Status";
import { useBridge, useHostElement } from "../../shared/widget";

type Components = typeof import("./on_demand");

const loaded = signal<{ components: Components; sheet: CSSStyleSheet } | null>(null);

/** Each editor asks for itself, since another's kernel may be busy or gone. The first answer wins. */
async function load(bridge: Bridge): Promise<void> {
  const [script, style] = await bridge.ask("panel_code");
  if (loaded.peek()) return;
  // The second script imports Preact and all other shared code from this one, which is a blob.
  const linked = script.replaceAll('"./editor.js"', JSON.stringify(import.meta.url));
  const components = await importScript<Components>(linked);
  loaded.value ??= { components, sheet: sheetOf(style) };
}

/** Stands for the component that on_demand.ts exports under this name. */
export function deferred<Name extends keyof Components>(name: Name) {
  type Props = Components[Name] extends (props: infer Own) => unknown ? Own & object : never;
  return (props: Props) => {
    const host = useHostElement();
    if (!loaded.value) return <Loading />;
    adoptSheet(host, loaded.value.sheet); // Before the component's effects measure anything.
    const Component = loaded.value.components[name] as FunctionComponent<Props>;
    return <Component {...props} />;
  };
}

function Loading() {
  const bridge = useBridge();
  const [failure, setFailure] = useState<Error | null>(null);
  useLayoutEffect(() => {
    if (!failure) load(bridge).catch(setFailure);
  }, [failure]);
  if (bridge.kernel.value === "dead")
    return (
      <Banner tone="warning">
        {t("This panel cannot be loaded without a kernel. Run the cell again.")}
      </Banner>
    );
  if (failure)
    return (
      <Banner tone="error">
        <span>{t("This panel could not be loaded: {reason}", { reason: failure.message })}</span>
        <Button look="outlined" onClick={() => setFailure(null)}>
          {t("Try again")}
        </Button>
      </Banner>
    );
  return (
    <div class="pgmw-hint" aria-busy="true" data-loading>
      {bridge.kernel.value === "ready" ? t("Loading…") : t("Waiting for the kernel…")}
    </div>
  );
}
