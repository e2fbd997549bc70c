/** What a side panel draws on the graph to make its point. */

export type Tone = "accent" | "good" | "bad" | "evidence" | "action" | "muted";

export interface EdgeMark {
  tone: Tone;
  dashed?: boolean;
  /** Draw the edge without its arrowhead. */
  undirected?: boolean;
  label?: string;
  /** The line's width, in pixels of the screen. */
  width?: number;
  /** Leave the edge out of the drawing. */
  hidden?: boolean;
}

export interface Overlay {
  /** A ring round a card, a word above it, and one of its states pointed out. `{}` only unfades it. */
  nodes?: Map<string, { tone?: Tone; badge?: string; state?: string }>;
  /** By `edgeKey`, in either direction. */
  edges?: Map<string, EdgeMark>;
  /** Edges that the model does not have. */
  extraEdges?: (EdgeMark & { from: string; to: string; bend?: number })[];
  /** Small squares joined to their variables, drawn in place of the edges. */
  factors?: string[][];
  /** Fade every node and edge that is not marked. */
  fadeOthers?: boolean;
}
