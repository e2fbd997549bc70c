/**
 * Shows a control's effect on every frame of a drag, without waiting for the kernel. On hover or
 * focus the page fetches a basis (the posteriors at the control's extremes) and mixes those. See
 * basis.ts, and for a number numbers/sliding.ts. Where answers are not linear, the kernel tries the latest setting instead.
 */

import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import type {
  AnswersChannel,
  SentAnswers,
  SentBasis,
  WorkspaceProtocol,
} from "../generated/protocol";
import { type Bridge, floatsOf } from "../shared/bridge";
import { latestOnly } from "../shared/latest";
import type { ArgumentsOf } from "../shared/protocol";
import { type Basis, mix, sharesOf } from "./basis";
import type { GraphNode } from "./graph";
import { type Sliding, slide } from "./numbers/sliding";

type BasisRequest<Q extends "node_basis" | "row_basis" | "number_basis"> = {
  question: Q;
  arguments: Omit<ArgumentsOf<WorkspaceProtocol["questions"][Q]>, "dragging">;
};

export type Control = (
  | BasisRequest<"node_basis">
  | BasisRequest<"row_basis">
  | BasisRequest<"number_basis">
) & {
  id: string;
  /** The node whose finding this control sets. Its basis does not depend on that finding. */
  node?: string;
};

/** One number, where `low` is `high`, or a range, in which null is an open end. */
export interface Span {
  low: number | null;
  high: number | null;
}

export interface Setting {
  control: Control;
  /** A weight for each corner, or with `isShares` the probability that each is to end up with. */
  values: number[];
  isShares?: boolean;
  /** In place of `values`, for a number. */
  span?: Span;
}

/** Edits that cannot change any number. */
export const LAYOUT = "layout";

const DWELL_MS = 60;
const AHEAD_MS = 30;
/** A trial that takes longer leaves the numbers marked as stale. */
const PROMPT_MS = 120;
const MOST_BASES = 12;

export function nodeControl(name: string): Control {
  return { id: `node ${name}`, question: "node_basis", arguments: { name }, node: name };
}

type Held = { context: string; basis: Basis | null; sliding?: Sliding; forDrag: boolean };

async function decoded(reply: Promise<SentBasis | null>): Promise<Basis | null> {
  const sent = await reply.catch(() => null);
  return sent && { posteriors: floatsOf(sent.posteriors), logTotals: floatsOf(sent.logTotals) };
}

export class Dragging {
  /** What the user is setting now, or has set and the kernel has yet to confirm. */
  readonly setting = signal<Setting | null>(null);
  /** Whether the pointer is still down on that setting. */
  readonly isHeld = signal(false);
  /** Exact posteriors under that setting: null if it is impossible, undefined if not known. */
  readonly preview: ReadonlySignal<Float64Array | null | undefined>;

  /** The exact answers under a setting of one number, where those have a basis. */
  readonly slid: ReadonlySignal<ReturnType<typeof slide>>;

  /** The kernel's answers under a recent setting, where there is no basis to mix. */
  readonly tried = signal<SentAnswers | null>(null);
  /** Whether those answers follow the pointer closely. */
  readonly isKeepingUp = signal(false);

  readonly #bases = signal<ReadonlyMap<string, Held>>(new Map());
  /** The bases of all the nodes of a small network, fetched ahead. */
  readonly #ahead = signal<ReadonlyMap<string, Held>>(new Map());
  readonly #submit = latestOnly();
  #dwell = 0;

  constructor(
    private readonly bridge: Bridge<WorkspaceProtocol>,
    private readonly answers: ReadonlySignal<AnswersChannel>,
    private readonly graph: () => {
      types: unknown[];
      inTime: unknown[];
      byName: ReadonlyMap<string, GraphNode>;
    },
  ) {
    this.slid = computed(() => {
      const { control, span } = this.setting.value ?? {};
      if (!control || !span || span.low === null || span.low !== span.high) return undefined;
      const sliding = this.#usable(control)?.sliding;
      return sliding && slide(sliding, span.low, graph().byName);
    });
    this.preview = computed(() => {
      const setting = this.setting.value;
      if (setting?.span) return this.slid.value?.flat;
      const basis = setting && this.basis(setting.control);
      if (!basis) return undefined;
      const shares = setting.isShares ? setting.values : sharesOf(basis, setting.values);
      return shares && mix(basis, shares);
    });
  }

  /** The control's basis, if nothing but the control itself has changed since it was fetched. */
  basis(control: Control): Basis | null {
    return this.#usable(control)?.basis ?? null;
  }

  #usable(control: Control): Held | undefined {
    const undisturbed = this.bridge.pending.value.every(
      ({ about }) => about === control.id || about === LAYOUT,
    );
    return undisturbed ? this.#held(control) : undefined;
  }

  /** The pointer or the focus is on a control, or with null has left it. */
  approach(control: Control | null): void {
    clearTimeout(this.#dwell);
    if (control) this.#dwell = window.setTimeout(() => this.#fetch(control, false), DWELL_MS);
  }

  show(setting: Setting | null): void {
    batch(() => {
      this.setting.value = setting;
      this.isHeld.value = setting !== null;
      if (!setting) [this.tried.value, this.isKeepingUp.value] = [null, false];
    });
    if (!setting || this.slid.peek()) return;
    if (setting.span && !this.#held(setting.control)) this.#fetch(setting.control, true);
    else if (this.graph().types.length || this.graph().inTime.length) this.#try(setting);
    else if (!this.basis(setting.control)) this.#fetch(setting.control, true);
  }

  /** Keep showing a setting until the kernel has answered the edit that makes it. */
  async commit(setting: Setting, edit: Promise<unknown>): Promise<void> {
    this.setting.value = setting;
    this.isHeld.value = false;
    await edit;
    if (this.setting.peek() === setting) this.show(null);
  }

  /** Fetch every node's basis after each change, if the kernel finds the network small enough. */
  keepAhead(nodes: () => readonly GraphNode[]): () => void {
    const fetchAll = async () => {
      const all = await decoded(this.bridge.ask("every_basis"));
      const size = all?.logTotals.length ?? 0;
      const forced = this.answers.peek().findings.filter(({ kind }) => kind === "do");
      const free = nodes().filter((node) => !forced.some(({ name }) => name === node.name));
      this.#ahead.value = new Map(
        (all ? free : []).map(({ name, offset, states }) => {
          const [control, end] = [nodeControl(name), offset + states.length];
          const basis = all && {
            posteriors: all.posteriors.subarray(offset * size, end * size),
            logTotals: all.logTotals.subarray(offset, end),
          };
          return [control.id, { context: this.#context(control), basis, forDrag: true }];
        }),
      );
    };
    const submit = latestOnly();
    const subject = computed(() => this.#context(nodeControl("")));
    return effect(() => {
      subject.value;
      const timer = setTimeout(() => submit(fetchAll), AHEAD_MS);
      return () => clearTimeout(timer);
    });
  }

  #try({ control, values, isShares = false, span }: Setting): void {
    const ask = () => {
      if (control.question === "number_basis") {
        const { low = null, high = null } = span ?? {};
        return this.bridge.ask("try_number", { ...control.arguments, low, high });
      }
      if (control.question === "node_basis") {
        return this.bridge.ask("try_finding", { ...control.arguments, values, shares: isShares });
      }
      const { ends, ...row } = control.arguments;
      const mixed = ends[0].map((low, at) => values[0] * low + values[1] * ends[1][at]);
      return this.bridge.ask("try_row", { ...row, values: mixed });
    };
    this.#submit(async () => {
      if (!this.isHeld.peek()) return;
      let isPrompt = true;
      const timer = setTimeout(() => (this.isKeepingUp.value = isPrompt = false), PROMPT_MS);
      const tried = await ask().catch(() => null);
      clearTimeout(timer);
      const now = this.setting.peek();
      if (now?.control.id !== control.id) return;
      this.tried.value = tried;
      this.isKeepingUp.value = tried !== null && (isPrompt || now.values === values);
    });
  }

  #held(control: Control): Held | undefined {
    const context = this.#context(control);
    return [this.#ahead, this.#bases]
      .map((map) => map.value.get(control.id))
      .find((held) => held?.context === context);
  }

  #context(control: Control): string {
    const { numbers, findings } = this.answers.value;
    const others = findings.filter(({ name, kind }) => name !== control.node || kind === "do");
    return JSON.stringify([numbers, others]);
  }

  #fetch(control: Control, forDrag: boolean): void {
    this.#submit(async () => {
      const held = this.#held(control);
      if (held && (held.basis || held.forDrag || !forDrag)) return;
      const found = await this.#ask(control, forDrag);
      // A reply arrives after the state that it was computed from, so the present context is its
      // own.
      const entry: [string, Held] = [control.id, { context: this.#context(control), ...found }];
      this.#bases.value = new Map([...this.#bases.peek(), entry].slice(-MOST_BASES));
      const now = this.setting.peek();
      if (now?.span && now.control.id === control.id && !this.slid.peek()) this.#try(now);
    });
  }

  async #ask(control: Control, forDrag: boolean): Promise<Omit<Held, "context">> {
    if (control.question !== "number_basis") {
      const reply = this.bridge.ask(control.question, { ...control.arguments, dragging: forDrag });
      return { basis: await decoded(reply), forDrag };
    }
    const sent = await this.bridge.ask("number_basis", control.arguments).catch(() => null);
    const sliding = sent ? { ...sent, posteriors: floatsOf(sent.posteriors) } : undefined;
    return { basis: null, sliding, forDrag: true };
  }
}
