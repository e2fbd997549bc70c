/** Nodes with no graph: a list of them, or a form of the inputs and outputs that an author chose. */
import * as act from "../../editor/actions";
import { useEditor } from "../../editor/state";
import type { PageForm } from "../../generated/protocol";
import { Select } from "../../shared/controls";
import { t } from "../../shared/messages";
import { ExpectedUtility, FindingTag } from "../../workspace/FindingList";
import { describeFinding } from "../../workspace/findings";
import type { GraphNode } from "../../workspace/graph";
import { Caveat, NodeAnswer } from "../../workspace/NodeAnswer";
import { Advice } from "../../workspace/OptionBars";

export function Form({ inputs, outputs }: PageForm) {
  if (!inputs) return <List names={outputs} />;
  return (
    <div class="pgmw-page-form">
      <section class="pgmw-stack" aria-label={t("What you know")}>
        <h2 class="pgmw-heading">{t("What you know")}</h2>
        {inputs.map((name) => (
          <Input key={name} name={name} />
        ))}
      </section>
      <section class="pgmw-stack" aria-label={t("What follows")}>
        <h2 class="pgmw-heading">{t("What follows")}</h2>
        <List names={outputs} isFixed />
        <ExpectedUtility />
      </section>
    </div>
  );
}

function Input({ name }: { name: string }) {
  const { store, bridge, labels, comments } = useEditor();
  const { states, type } = store.graph.value.byName.get(name) as GraphNode;
  const finding = store.findings.value.get(name);
  const label = labels.value.get(name) ?? name;
  // Options go by number, since a state may have any label.
  const options = states.map((state, at): [string, string] => [String(at), state]);
  const isObserved = finding?.kind === "observed" && "state" in finding;
  if (finding && !isObserved) options.push([String(states.length), describeFinding(finding)]);
  return (
    <div class="pgmw-page-input">
      <b>{label}</b>
      <Select
        label={label}
        value={finding ? String(isObserved ? states.indexOf(finding.state) : states.length) : ""}
        placeholder={type === "options" ? t("Not decided") : t("Not known")}
        options={options}
        onChange={(at) =>
          at
            ? bridge.edit("observe", { name, state: states[Number(at)] })
            : bridge.edit("retract", { names: [name] })
        }
      />
      <span class="pgmw-hint">{comments.value.get(name)}</span>
    </div>
  );
}

function keepFromBodies(event: Event): void {
  if (!(event.target as HTMLElement).closest(".pgmw-caveat")) event.stopPropagation();
}

interface ListProps {
  names: string[];
  /** The bars only show answers. */
  isFixed?: boolean;
  /** A click on a name opens the node's details. */
  opens?: boolean;
}

export function List({ names, isFixed, opens }: ListProps) {
  const editor = useEditor();
  const { store, labels, comments } = editor;
  const separated = new Set(store.answers.value.separated);
  const stop = isFixed ? keepFromBodies : undefined;
  return (
    <div
      class="pgmw-page-list"
      role="none"
      data-fixed={isFixed}
      onPointerDownCapture={stop}
      onKeyDownCapture={stop}
    >
      {names.map((name) => {
        const kind = store.findings.value.get(name)?.kind;
        const label = labels.value.get(name) ?? name;
        return (
          <div
            key={name}
            class="pgmw-page-item"
            data-node={name}
            data-finding={kind}
            data-separated={separated.has(name) || undefined}
          >
            <div class="pgmw-row">
              {opens ? (
                <button type="button" class="pgmw-grow" onClick={() => act.select(editor, [name])}>
                  {label}
                </button>
              ) : (
                <b class="pgmw-grow">{label}</b>
              )}
              <Advice name={name} />
              <Caveat name={name} />
              {kind && <FindingTag kind={kind} />}
            </div>
            <NodeAnswer
              node={store.graph.value.byName.get(name) as GraphNode}
              byForce={editor.byForce.value}
              tabbable={!isFixed}
            />
            {comments.value.has(name) && <p class="pgmw-hint">{comments.value.get(name)}</p>}
          </div>
        );
      })}
    </div>
  );
}
