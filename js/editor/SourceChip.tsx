/** How many nodes are separated from the source, with a button that clears it. */
import { Chip } from "../shared/controls";
import { grouped, t } from "../shared/messages";
import { toggleSource } from "./actions";
import { useEditor } from "./state";

export function SourceChip() {
  const editor = useEditor();
  const { findings, source, separated } = editor.store.answers.value;
  if (source === null) return null;
  const count = grouped(separated.length);
  return (
    <Chip
      tone="accent"
      removeLabel={t("Clear the source")}
      onRemove={() => toggleSource(editor, source)}
    >
      {findings.some(({ name }) => name === source)
        ? t("{count} separated from {source}, given the other findings", { count, source })
        : t("{count} separated from {source}", { count, source })}
    </Chip>
  );
}
