/** The script of a saved page. workspace/page/html.py writes the file around it. */
import { signal } from "@preact/signals";
import { createEditor, EditorContext } from "../editor/state";
import type { EditorProtocol, SavedPage } from "../generated/protocol";
import { OfflineKernel } from "../offline/kernel";
import { followAddress } from "../offline/page/address";
import { Page } from "../offline/page/Page";
import { unpack } from "../offline/unpack";
import { type Catalogue, catalogue } from "../shared/messages";
import { defineWidget } from "../shared/widget";
import { createStore, StoreContext } from "../workspace/store";

const page = await unpack<SavedPage>(document.getElementById("pgmw-model")?.textContent ?? "");
if (page.catalogue) catalogue.value = page.catalogue as unknown as Catalogue;
const kernel = new OfflineKernel(page.model);
const linkFault = signal<string | null>(null);
await followAddress(kernel, page.model.start, (text) => (linkFault.value = text));

document.getElementById("pgmw-unopened")?.remove();
defineWidget<EditorProtocol>((bridge) => {
  const store = createStore(bridge);
  return (
    <StoreContext.Provider value={store}>
      <EditorContext.Provider value={createEditor(store, bridge)}>
        <Page page={page} linkFault={linkFault} />
      </EditorContext.Provider>
    </StoreContext.Provider>
  );
}).render({ model: kernel, el: document.body });
