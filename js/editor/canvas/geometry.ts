/** Cards as boxes, and edges as curves between them. */
import {
  BAND_HEIGHT,
  BOTTOM_PADDING,
  DENSE_ROW_HEIGHT,
  HEADER_HEIGHT,
  MOST_ROWS,
  MOST_TALL_ROWS,
  PLOT_HEIGHT,
  READING_HEIGHT,
  ROW_HEIGHT,
  SUMMARY_ROWS,
  TICKS_HEIGHT,
} from "../../generated/constants";

export type Point = [x: number, y: number];

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export function cardHeight(states: number, collapsed: boolean, banded = false): number {
  if (collapsed) return HEADER_HEIGHT;
  if (!states)
    return HEADER_HEIGHT + 2 * READING_HEIGHT + PLOT_HEIGHT + TICKS_HEIGHT + BOTTOM_PADDING;
  const rows = states <= MOST_ROWS ? states : SUMMARY_ROWS;
  const rowHeight = states <= MOST_TALL_ROWS ? ROW_HEIGHT : DENSE_ROW_HEIGHT;
  return HEADER_HEIGHT + (banded ? BAND_HEIGHT : 0) + rows * rowHeight + BOTTOM_PADDING;
}

export function centreOf(box: Box): Point {
  return [box.x + box.width / 2, box.y + box.height / 2];
}

export function boxAt([x, y]: Point): Box {
  return { x, y, width: 0, height: 0 };
}

export function around(boxes: Iterable<Box>): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of boxes) {
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + width), Math.max(bottom, y + height)];
  }
  return left > right
    ? boxAt([0, 0])
    : { x: left, y: top, width: right - left, height: bottom - top };
}

export function overlaps(a: Box, b: Box, margin = 0): boolean {
  return (
    a.x - margin <= b.x + b.width &&
    b.x - margin <= a.x + a.width &&
    a.y - margin <= b.y + b.height &&
    b.y - margin <= a.y + a.height
  );
}

export const LAG_LABEL_WIDTH = 30;
const ARROW_LENGTH = 10;
const ARROW_HALF_WIDTH = 4.2;

/** A quadratic curve between two centres, bent sideways and cut off at each box's border. */
export function edgeShape(from: Box, to: Box, bend: number, directed: boolean) {
  if (from === to) return loopShape(to, bend);
  const [a, c] = [centreOf(from), centreOf(to)];
  const length = Math.hypot(c[0] - a[0], c[1] - a[1]) || 1;
  const b = [
    (a[0] + c[0]) / 2 - (bend * (c[1] - a[1])) / length,
    (a[1] + c[1]) / 2 + (bend * (c[0] - a[0])) / length,
  ];
  // The blossom: a point of the curve where s = t, and otherwise the control point of that piece.
  const at = (s: number, t = s) =>
    [0, 1].map(
      (i) => (1 - s) * (1 - t) * a[i] + (s + t - 2 * s * t) * b[i] + s * t * c[i],
    ) as Point;
  const leave = (box: Box, inner: number, margin: number) => {
    let [inside, outside] = [inner, 1 - inner];
    for (let step = 0; step < 14; step++) {
      const middle = (inside + outside) / 2;
      if (overlaps(box, boxAt(at(middle)), margin)) inside = middle;
      else outside = middle;
    }
    return outside;
  };
  const [start, end] = [leave(from, 0, 0), leave(to, 1, directed ? 1.5 : 0)];
  return {
    ...arrow(at(start), at(start, end), at(end), directed),
    middle: at((start + end) / 2),
    along: (share: number) => at(start + share * (end - start)),
  };
}

/** An arrow from a card back to it, on the left if `reach` is negative. See drawing/time.py. */
function loopShape(box: Box, reach: number) {
  const [x, y, size] = [
    box.x + (reach > 0 ? box.width : 0),
    box.y + box.height / 2,
    Math.abs(reach),
  ];
  const [gap, rise] = [Math.min(0.4 * size, box.height / 2 - 4), 0.9 * size];
  const apex: Point = [x + reach, y];
  const back = arrow(apex, [x + reach, y - rise], [x + 1.5 * Math.sign(reach), y - gap], true);
  const line = `M${text([x, y + gap])}Q${text([x + reach, y + rise])} ${text(apex)}${back.line}`;
  return { ...back, line, middle: apex, along: () => apex };
}

/** A quadratic curve, which stops short of its tip where it has a head. */
function arrow(start: Point, control: Point, tip: Point, directed: boolean) {
  const reach = Math.hypot(tip[0] - control[0], tip[1] - control[1]) || 1;
  const [dx, dy] = [(tip[0] - control[0]) / reach, (tip[1] - control[1]) / reach];
  const behind = (along: number, aside: number) =>
    text([tip[0] - along * dx - aside * dy, tip[1] - along * dy + aside * dx]);
  return {
    line: `M${text(start)}Q${text(control)} ${behind(directed ? Math.min(reach, 8) : 0, 0)}`,
    head: directed
      ? `M${text(tip)}L${behind(ARROW_LENGTH, ARROW_HALF_WIDTH)} ${behind(ARROW_LENGTH, -ARROW_HALF_WIDTH)}z`
      : "",
    tip,
  };
}

const LABEL_SHARES = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12, 0.88];

/** The point nearest an edge's middle at which no card covers a label. */
export function labelSpot(along: (share: number) => Point, label: string, cards: Box[]): Point {
  const [width, height] = [7 * label.length, 14];
  const isClear = ([x, y]: Point) =>
    !cards.some((card) => overlaps(card, { x: x - width / 2, y: y - height / 2, width, height }));
  return LABEL_SHARES.map(along).find(isClear) ?? along(0.5);
}

function text([x, y]: Point): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`;
}

/** The nearest box in a direction, preferring those straight ahead. */
export function nearestToward<T>(origin: Box, [dx, dy]: Point, boxes: Iterable<[T, Box]>) {
  const [x, y] = centreOf(origin);
  let best: [cost: number, item?: T] = [Infinity];
  for (const [item, box] of boxes) {
    const [bx, by] = centreOf(box);
    const ahead = (bx - x) * dx + (by - y) * dy;
    const cost = ahead + 2.5 * Math.abs((bx - x) * dy - (by - y) * dx);
    if (ahead > 0 && cost < best[0]) best = [cost, item];
  }
  return best[1];
}
