/** Line icons on a 16 by 16 grid. */
const PATHS = {
  add: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 010 7H6",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 000 7h4",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5L14 14",
  fit: "M2 5.5V2h3.5M10.5 2H14v3.5M14 10.5V14h-3.5M5.5 14H2v-3.5M6 6h4v4H6z",
  expand: "M9.5 2H14v4.5M14 2L9.5 6.5M6.5 14H2V9.5M2 14l4.5-4.5",
  layout: "M6 2h4v3H6zM2 11h4v3H2zM10 11h4v3h-4zM8 5v3M4 11V8h8v3",
  source: "M8 3.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM8 1v4M8 11v4M1 8h4M11 8h4",
  near: "M8 6a2 2 0 100 4 2 2 0 000-4zM6.5 6.5L3 3M9.5 6.5L13 3M8 10v4",
  collapse: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  bidirected: "M3 11.5C3.5 2.5 12.5 2.5 13 11.5M1.2 9L3 11.5 5.4 9.4M10.6 9.4L13 11.5 14.8 9",
  trash: "M3 4.5h10M6 4.5V2.5h4v2M4.5 4.5l.5 9h6l.5-9",
  reverse: "M5 13V3M2.5 5.5L5 3l2.5 2.5M11 3v10M8.5 10.5L11 13l2.5-2.5",
  help: "M8 1.5a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM6.2 6.3a1.8 1.8 0 113 1.3c-.7.5-1.2.8-1.2 1.6M8 11.4v.2",
  lock: "M4 7.5h8V13H4zM5.5 7.5V5.5a2.5 2.5 0 015 0v2",
  ban: "M8 2.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM4.2 11.8l7.6-7.6",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  check: "M3 8.5l3.2 3L13 4.5",
  star: "M8 2l1.8 4 4.2.4-3.2 2.8 1 4.3L8 11.3l-3.8 2.2 1-4.3L2 6.4 6.2 6z",
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3v10M10.5 3v10",
  next: "M4 3.5l6 4.5-6 4.5zM12.5 3v10",
  previous: "M12 3.5L6 8l6 4.5zM3.5 3v10",
  reset: "M3 2.5V6h3.5M3.2 6A5.2 5.2 0 113 9",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="pgmw-icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
