import { useState } from "preact/hooks";
import type { EvidencePanelProtocol } from "../../generated/protocol";
import { Button, Select } from "../../shared/controls";
import { t } from "../../shared/messages";
import { KernelStatus, Notice } from "../../shared/Status";
import { useBridge } from "../../shared/widget";
import { CaseChip, FindingList, FindingTag, MadeTag } from "../../workspace/FindingList";
import { Losses } from "../../workspace/Losses";
import { Caveat, NodeAnswer } from "../../workspace/NodeAnswer";
import { Problem } from "../../workspace/Problem";
import { StorageBanners } from "../../workspace/Saving";
import { Scenarios } from "../../workspace/Scenarios";
import { useStore } from "../../workspace/store";
import { Timeline } from "../../workspace/time/Timeline";
import "./evidence.css";

const MOST_SHOWN_UNASKED = 12;

export function EvidencePanel() {
  const store = useStore();
  const { names, byName } = store.graph.value;
  const { show, isShared } = useBridge<EvidencePanelProtocol>().channel("options").value;
  const { time } = store.answers.value;
  const [picked, pick] = useState(show);
  const chosen = picked ?? (names.length <= MOST_SHOWN_UNASKED ? names : []);
  const nodes = chosen.flatMap((name) => byName.get(name) ?? []);
  return (
    <div class="pgmw-evidence-panel" data-stale={store.isStale.value}>
      <div class="pgmw-stack">
        {!isShared && <StorageBanners />}
        <div class="pgmw-row">
          <span class="pgmw-heading pgmw-grow">
            {time && !time.unrolled
              ? t("Posteriors at step {step}", { step: time.step })
              : t("Posteriors")}
          </span>
          <CaseChip />
          <KernelStatus />
          <Select
            label={t("Show another variable")}
            value=""
            placeholder={t("Show…")}
            options={names.filter((name) => !chosen.includes(name))}
            onChange={(name) => pick([...chosen, name])}
          />
        </div>
        <div class="pgmw-tiles">
          {nodes.map((node) => {
            const finding = store.findings.value.get(node.name);
            return (
              <div key={node.name} class="pgmw-finding" data-node={node.name}>
                <div class="pgmw-row">
                  <b class="pgmw-ellipsis pgmw-grow">{node.name}</b>
                  <Caveat name={node.name} />
                  {finding &&
                    (node.type === "options" ? <MadeTag /> : <FindingTag kind={finding.kind} />)}
                  <Button
                    icon="close"
                    label={t("Hide {name}", { name: node.name })}
                    onClick={() => pick(chosen.filter((name) => name !== node.name))}
                  />
                </div>
                <NodeAnswer node={node} tabbable />
              </div>
            );
          })}
        </div>
        <Problem />
        <Notice />
        <Losses />
      </div>
      <div class="pgmw-stack">
        <FindingList />
        <Scenarios suggested={show?.[0]} />
      </div>
      <Timeline hasCanvas={false} />
    </div>
  );
}
