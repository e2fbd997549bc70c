/** Where the work is kept, and the offers that bring earlier work back. */
import type { WorkSummary } from "../generated/protocol";
import type { Edit } from "../shared/bridge";
import { Button } from "../shared/controls";
import { timeText } from "../shared/EarlierEdits";
import { enumerated, t, tn, tx } from "../shared/messages";
import { Banner } from "../shared/Status";
import { describeEdit } from "./edit_labels";
import { useStore } from "./store";
import { useUnanswered } from "./unanswered";

const MOST_NAMED = 3;

function describeEdits(edits: Edit[]): string {
  return enumerated(edits.map(describeEdit), MOST_NAMED);
}

export function describeWork({ network }: WorkSummary): string {
  if (!network) return t("Not a network that the editor can open");
  const { names, observed } = network;
  const nodes = tn("{count} node ({names})", "{count} nodes ({names})", names.length, {
    names: enumerated(names, MOST_NAMED),
  });
  if (!observed.length) return nodes;
  return enumerated([nodes, tn("{count} finding", "{count} findings", observed.length)]);
}

/** `edits` were made on the offered work, and are restored with it. */
function describeOffer(offer: WorkSummary, edits: Edit[]): string {
  const fields = { time: timeText(offer.time), work: describeWork(offer) };
  if (!edits.length) return t("Earlier work from {time}: {work}", fields);
  return tn(
    "Earlier work from {time}: {work}, and {count} edit that got no answer ({edits})",
    "Earlier work from {time}: {work}, and {count} edits that got no answer ({edits})",
    edits.length,
    { ...fields, edits: describeEdits(edits) },
  );
}

export function SaveState() {
  const { storage, bridge } = useStore();
  if (storage.value.state === "untouched" || bridge.kernel.value !== "ready") {
    return null;
  }
  const { state, file, lasts } = storage.value;
  const [text, about] = {
    saved: [t("Saved to {file}", { file: file ?? "" }), t("Every edit is saved to this file.")],
    kept: [
      t("Recovery copy kept"),
      t("A re-run offers this work back. Pass file= to save it for good."),
    ],
    temporary: [
      t("Lost when this page closes"),
      t("Python cannot reach this browser's storage. Download your work to keep it."),
    ],
    conflict: [t("Not saved to the file"), ""],
    failed: [t("Not saved"), ""],
  }[!lasts && (state === "saved" || state === "kept") ? "temporary" : state];
  return (
    <span class="pgmw-hint pgmw-ellipsis" title={about}>
      {text}
    </span>
  );
}

export function StorageBanners({ onRestored }: { onRestored?(): void }) {
  const { storage, bridge } = useStore();
  const { state, file, message, offer, passedOver } = storage.value;
  const { edits, apply, discard } = useUnanswered();
  const followOffer = offer && edits.some((edit) => edit.followsWork);
  const load: typeof bridge.edit = async (...call) => {
    if (!(await bridge.edit(...call))) return false;
    if (followOffer && call[0] === "restore") await apply();
    onRestored?.();
    return true;
  };
  const dismiss = (
    <Button icon="close" label={t("Dismiss")} onClick={() => bridge.edit("dismiss_offer")} />
  );
  return (
    <>
      {offer && (
        <Banner tone="info">
          <span>{describeOffer(offer, followOffer ? edits : [])}</span>
          <Button look="primary" onClick={() => load("restore", { entry: offer.id })}>
            {t("Restore")}
          </Button>
          {dismiss}
        </Banner>
      )}
      {passedOver && (
        <Banner tone="info">
          <span>{tx("Showing {file}, which differs from the model in the cell.", { file })}</span>
          <Button look="outlined" onClick={() => load("use_cell_model")}>
            {t("Use the cell's model")}
          </Button>
          {dismiss}
        </Banner>
      )}
      {(state === "conflict" || state === "failed") && (
        <Banner tone="error">
          <span>{message}</span>
          {state === "conflict" && (
            <>
              <Button
                look="outlined"
                onClick={() => load("resolve_conflict", { keep_mine: false })}
              >
                {t("Load the file")}
              </Button>
              <Button
                look="outlined"
                onClick={() => bridge.edit("resolve_conflict", { keep_mine: true })}
              >
                {t("Overwrite it")}
              </Button>
            </>
          )}
        </Banner>
      )}
      {edits.length > 0 && !followOffer && bridge.kernel.value !== "dead" && (
        <Banner tone="info">
          <span>
            {tn(
              "There is {count} edit that got no answer ({edits}).",
              "There are {count} edits that got no answer ({edits}).",
              edits.length,
              { edits: describeEdits(edits) },
            )}
          </span>
          <Button look="primary" onClick={apply}>
            {t("Apply")}
          </Button>
          <Button icon="close" label={t("Discard")} onClick={discard} />
        </Banner>
      )}
    </>
  );
}
