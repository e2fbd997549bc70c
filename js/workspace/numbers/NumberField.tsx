/** Typing a value or a range for a number. */
import { TextField } from "../../shared/controls";
import { t } from "../../shared/messages";
import { useStore } from "../store";
import { commitNumber, readSpan, spanText } from "./findings";

interface Props {
  name: string;
  force?: boolean;
  focus?: boolean;
  onDone?(how: "enter" | "escape" | "blur"): void;
}

export function NumberField({ name, force = false, ...props }: Props) {
  const store = useStore();
  const finding = store.findings.value.get(name);
  const present = finding && "low" in finding && !finding.among.length ? spanText(finding) : "";
  function commit(text: string) {
    const prior = store.priorDensities.peek().get(name);
    const span = readSpan(
      text,
      !prior || prior.is_whole || prior.stems.length > 0,
      store.equations.peek().get(name),
    );
    if (span) return commitNumber(store, name, span, force || finding?.kind === "do");
    store.bridge.complain(
      t("“{text}” is not a value or a range for {name}. Write 70, 60..80, >=60 or <=80.", {
        text,
        name,
      }),
    );
  }
  return (
    <TextField
      {...props}
      class="pgmw-grow"
      label={t("Value or range of {name}", { name })}
      placeholder={t("70, 60..80, >=60")}
      value={present}
      onCommit={commit}
    />
  );
}
