/** One press of a mouse button, pen or finger, told apart as a click or a drag. */
import { clamp } from "./format";

const SLOP_PIXELS = 4;

interface Gesture {
  move?(event: PointerEvent): void;
  drop?(event: PointerEvent): void;
  click?(event: PointerEvent): void;
  /** A drag was called off, by Escape or by the browser. */
  cancel?(): void;
}

export function track(start: PointerEvent, gesture: Gesture): void {
  if (start.button !== 0) return;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let dragging = false;
  const on = (
    type: "pointermove" | "pointerup" | "pointercancel",
    act: (e: PointerEvent) => void,
  ) => window.addEventListener(type, (e) => e.pointerId === start.pointerId && act(e), options);
  const cancel = () => {
    listening.abort();
    if (dragging) gesture.cancel?.();
  };
  on("pointermove", (event) => {
    const distance = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    dragging ||= distance > SLOP_PIXELS * (start.pointerType === "touch" ? 2 : 1);
    if (dragging) gesture.move?.(event);
  });
  on("pointerup", (event) => {
    listening.abort();
    (dragging ? gesture.drop : gesture.click)?.(event);
  });
  on("pointercancel", cancel);
  window.addEventListener("keydown", (event) => event.key === "Escape" && cancel(), options);
}

/** How far along a box the pointer is, from 0 to 1, in round steps. */
export function fractionOf(box: DOMRect, event: PointerEvent, steps = 1000): number {
  return Math.round(clamp((event.clientX - box.left) / box.width, 0, 1) * steps) / steps;
}

/**
 * A key that confirms or cancels input-method text is not a command. Safari marks it only by key
 * code 229.
 */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
