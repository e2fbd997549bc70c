/** A node as a card: its name, and a bar for each state. */

import { useComputed } from "@preact/signals";
import {
  BAND_HEIGHT,
  CARD_WIDTH,
  HEADER_HEIGHT,
  HEXAGON_TIP,
  MOST_ROWS,
  SUMMARY_ROWS,
} from "../../generated/constants";
import type { Role } from "../../generated/protocol";
import { TextField } from "../../shared/controls";
import { Icon } from "../../shared/icons";
import { enumerated, t, tLater } from "../../shared/messages";
import { FindingTag } from "../../workspace/FindingList";
import { kindLabel } from "../../workspace/findings";
import type { GraphNode } from "../../workspace/graph";
import { Caveat, NodeAnswer } from "../../workspace/NodeAnswer";
import { along } from "../../workspace/numbers/Plot";
import { Advice } from "../../workspace/OptionBars";
import { sliceOf } from "../../workspace/store";
import * as act from "../actions";
import type { Tone } from "../overlay";
import { roleLabel } from "../roles";
import { type EditorState, useEditor } from "../state";
import { Badge } from "./Badge";
import { FittedName } from "./FittedName";
import type { Box } from "./geometry";
import { pressCard, pressHandle } from "./gestures";
import type { Room } from "./text_fitting";

/** Plain values only, so that a card is drawn again only when one of its own changes. */
export interface CardProps extends Omit<Box, "width"> {
  node: GraphNode;
  id: string;
  inViewport: boolean;
  /** Given only when zoomed far out: one pixel of the screen, in the drawing's units. */
  pixel?: number;
  /** Too small for any text. */
  tiny: boolean;
  /** Its name is written above it. */
  labelled: boolean;
  /** One stacked bar stands for the rows. */
  stacked: boolean;
  selected: boolean;
  isSource: boolean;
  separated: boolean;
  faded: boolean;
  unfilled: boolean;
  renaming: boolean;
  tone?: Tone;
  badge?: string;
  marked?: string;
}

/** The height that a large name leaves to the bars. */
const LEAST_BARS = 27;

const ROLES: Record<Role, () => string> = {
  hidden: tLater("Hidden: it is not measured, so it cannot be adjusted for"),
  selected: tLater("Selected: the cases were chosen by it"),
  adjusted: tLater("Adjusted: it is held fixed when an effect is estimated"),
  exposure: tLater("Exposure: the cause under study"),
  outcome: tLater("Outcome: the effect under study"),
};

export function Card(props: CardProps) {
  const { node, x, y, height, pixel, tiny, stacked } = props;
  const { name } = node;
  const editor = useEditor();
  const finding = useComputed(() => editor.store.findings.value.get(name)?.kind).value;
  const hasEquation = useComputed(() => editor.store.equations.value.has(name)).value;
  const { errors, others } = editor.store;
  const hasError = useComputed(() => errors.value.has(name)).value;
  const isRefused = useComputed(() => others.value.get(name)?.type === "refused").value;
  const isCollapsed = editor.collapsed.value.has(name);
  const about = [name, editor.labels.value.get(name), editor.comments.value.get(name)];
  const roles = editor.roles.value.get(name) ?? [];
  const tag = finding !== "observed" && finding;
  const isStatic =
    useComputed(() => editor.store.graph.value.kind === "dynamic_net").value && !node.inTime;
  const status = [
    node.inTime && t("in time"),
    isStatic && t("static"),
    node.type === "options" && t("decision"),
    node.type === "utility" && t("utility"),
    node.type === "density" && t("number"),
    ...roles.map(roleLabel),
    finding && (node.type === "options" ? t("chosen") : kindLabel(finding)),
    props.isSource && t("the source"),
    props.separated && t("separated from the source"),
    props.unfilled && (hasEquation ? t("equation not written yet") : t("table has default rows")),
    props.badge,
  ];
  return (
    <div
      id={props.id}
      class="pgmw-card"
      role="group"
      aria-label={enumerated([name, ...status.flatMap((word) => word || [])])}
      data-node={name}
      data-type={node.type}
      data-separated={props.separated || undefined}
      data-selected={props.selected || undefined}
      data-source={props.isSource || undefined}
      data-faded={props.faded || undefined}
      data-finding={finding}
      data-ring={props.tone && true}
      data-badged={props.badge && true}
      data-tone={props.tone}
      style={`left:${x}px;top:${y}px;height:${height}px`}
      onPointerEnter={() => (editor.hovered.value = name)}
      onPointerLeave={() => (editor.hovered.value = null)}
      onPointerDownCapture={(event) => {
        const isOwn = (event.target as HTMLElement).closest(
          ".pgmw-bar, .pgmw-band, .pgmw-plot, button, input",
        );
        if (isOwn && !editor.linking.peek()) return;
        event.stopPropagation();
        pressCard(editor, name, event);
      }}
    >
      {node.type === "utility" && <Hexagon height={height} />}
      <div
        class="pgmw-card-head"
        role="none"
        title={[...new Set(about)].filter(Boolean).join("\n")}
        onDblClick={() => act.beginRename(editor, name)}
      >
        {props.renaming ? (
          <TextField
            focus
            label={t("Node name")}
            value={name}
            onCommit={(text) => act.renameNode(editor, name, text)}
            onDone={() => (editor.renaming.value = null)}
          />
        ) : (
          !tiny && (
            <span class="pgmw-card-name">
              <FittedName
                name={name}
                {...roomForName(props, isCollapsed, isRefused ? 70 : hasError ? 18 : 0)}
              />
            </span>
          )
        )}
        {!pixel && !props.renaming && (
          <>
            {(hasError || isRefused) && <Caveat name={name} isBrief />}
            {props.unfilled && (
              <span
                class="pgmw-unfilled"
                title={
                  hasEquation
                    ? t("Its equation is not written yet")
                    : t("Its table still has default rows")
                }
              >
                ?
              </span>
            )}
            <button
              type="button"
              class="pgmw-source"
              tabIndex={-1}
              title={t("Dim what is separated from this node (S)")}
              aria-label={t("Use {name} as the source", { name })}
              aria-pressed={props.isSource}
              onClick={() => act.toggleSource(editor, name)}
              onDblClick={(event) => event.stopPropagation()}
            >
              <Icon name="source" />
            </button>
          </>
        )}
      </div>
      {stacked || isCollapsed ? (
        node.type === "density" ? (
          <IntervalBar name={name} />
        ) : (
          node.type !== "utility" && <StackedBar node={node} />
        )
      ) : (
        <NodeAnswer
          node={node}
          live={props.inViewport}
          only={node.states.length > MOST_ROWS ? leadingStates(editor, node) : undefined}
          onShowAll={() => act.select(editor, [name])}
          byForce={editor.byForce.value}
          marked={props.marked}
        />
      )}
      {!tiny && (roles.length > 0 || tag || isStatic || node.type === "options") && (
        <div class="pgmw-card-foot">
          {roles.map((role) => (
            <span key={role} class="pgmw-role" data-role={role} title={ROLES[role]()}>
              {roleLabel(role)}
            </span>
          ))}
          {isStatic && (
            <span
              class="pgmw-tag"
              data-tone="muted"
              title={t("It keeps one state through all steps")}
            >
              {t("static")}
            </span>
          )}
          {tag && <FindingTag kind={tag} />}
          {node.type === "options" && <Advice name={name} />}
        </div>
      )}
      {props.labelled ? (
        <span class="pgmw-badge pgmw-callout">
          {props.badge ? t("{name}: {badge}", { name, badge: props.badge }) : name}
        </span>
      ) : (
        props.badge &&
        !tiny && <Badge name={name} text={props.badge} scale={Math.max(1, 0.85 * (pixel ?? 1))} />
      )}
      {!stacked && !editor.store.isUnrolled.value && (
        <button
          type="button"
          class="pgmw-handle"
          tabIndex={-1}
          title={t("Drag to another node to draw an edge (E)")}
          aria-label={t("Draw an edge from {name}", { name })}
          onPointerDown={(event) => pressHandle(editor, name, event)}
        />
      )}
    </div>
  );
}

function Hexagon({ height }: { height: number }) {
  const [tip, right, middle] = [HEXAGON_TIP, CARD_WIDTH - HEXAGON_TIP, height / 2];
  return (
    <svg class="pgmw-hexagon" aria-hidden="true">
      <path
        d={`M0 ${middle}L${tip} 0H${right}L${CARD_WIDTH} ${middle}L${right} ${height}H${tip}z`}
      />
    </svg>
  );
}

function roomForName(
  { node, pixel, height, unfilled }: CardProps,
  isCollapsed: boolean,
  caveatWidth: number,
): Room {
  if (pixel) {
    const bars = isCollapsed ? 4 : LEAST_BARS + (node.inTime ? BAND_HEIGHT : 0);
    return { width: CARD_WIDTH - 8, height: height - bars, size: 11.5 * pixel, least: 8 * pixel };
  }
  // The source button and the marks of an unfilled table and of an error share the header.
  const marks = 18 * Number(!!unfilled) + caveatWidth;
  const width = CARD_WIDTH - 36 - marks - (node.type === "utility" ? 2 * HEXAGON_TIP : 0);
  return { width, height: HEADER_HEIGHT - (isCollapsed ? 8 : 4), size: 14, least: 11 };
}

function leadingStates({ store }: EditorState, node: GraphNode): number[] {
  const answer = new Map(store.answers.value.others).get(node.name);
  const values =
    answer?.type === "options"
      ? answer.values.map((value) => value ?? -Number.MAX_VALUE)
      : (sliceOf(store.confirmed.value, node) ?? []);
  const finding = store.findings.value.get(node.name);
  // Even with no numbers to show, an observed state must be there to retract.
  if (finding && "state" in finding) values[node.states.indexOf(finding.state)] = Infinity;
  return [...node.states.keys()]
    .sort((a, b) => (values[b] ?? 0) - (values[a] ?? 0))
    .slice(0, SUMMARY_ROWS - 1)
    .sort((a, b) => a - b);
}

function StackedBar({ node }: { node: GraphNode }) {
  const values = sliceOf(useEditor().store.shown.value, node) ?? [];
  let reached = 0;
  const stops = values.flatMap((value, at) => {
    reached += 100 * value;
    const shade = Math.round(85 - (70 * at) / Math.max(1, values.length - 1));
    const colour = `color-mix(in srgb,currentColor ${shade}%,transparent)`;
    return value > 0.002 ? [`${colour} 0 ${reached.toFixed(1)}%`] : [];
  });
  const style = stops.length ? `background:linear-gradient(90deg,${stops})` : "";
  return <div class="pgmw-stacked" style={style} />;
}

/** Where a number's 90% interval lies along its axis. */
function IntervalBar({ name }: { name: string }) {
  const { others, axes } = useEditor().store;
  const [answer, axis] = [others.value.get(name), axes.value.get(name)];
  if (answer?.type !== "density" || !axis) return null;
  const [from, to] = [along(axis, answer.low) - 1, along(axis, answer.high) + 1];
  const stops = `var(--pgmw-track) ${from}%,currentColor 0 ${to}%,var(--pgmw-track) 0`;
  return <div class="pgmw-stacked" style={`background:linear-gradient(90deg,${stops})`} />;
}

/** A card that exists only until it has been named. */
export function NewCard() {
  const editor = useEditor();
  const draft = editor.newNode.value;
  const waiting = editor.bridge.pending.value.filter(({ operation }) => operation === "add_node");
  const place = (x: unknown, y: unknown) => `left:${x}px;top:${y}px`;
  const add = (text: string) => {
    if (!draft) return;
    const [name, [x, y]] = [text || draft.name, draft.at];
    const [parent, undirected] = [draft.parent ?? null, editor.drawsUndirected.peek()];
    editor.bridge.edit("add_node", { name, x, y, parent, undirected });
    act.select(editor, [name]);
  };
  return (
    <>
      {waiting.map(({ arguments: { name, x, y } }) => (
        <div key={name} class="pgmw-card pgmw-new-card" style={place(x, y)}>
          <div class="pgmw-card-head">{String(name)}</div>
        </div>
      ))}
      {draft && (
        <div key={draft.at} class="pgmw-card pgmw-new-card" style={place(...draft.at)}>
          <div class="pgmw-card-head">
            <TextField
              focus
              always
              label={t("Name of the new node")}
              value={draft.name}
              onCommit={add}
              onDone={() => {
                if (editor.newNode.peek() === draft) editor.newNode.value = null;
              }}
            />
          </div>
          <div class="pgmw-hint">{t("Type a name, then Enter")}</div>
        </div>
      )}
    </>
  );
}
