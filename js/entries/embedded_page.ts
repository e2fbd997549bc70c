/**
 * In an exported notebook, puts a live page in place of each picture whose caption holds one.
 * See widgets/base/embedded_page.py. A picture stays until its page has drawn itself.
 */
import { unpack } from "../offline/unpack";

type PageFile = { before: string; after: string };

const [LEAST_GRAPH_HEIGHT, MOST_HEIGHT] = [340, 720];

const { version, file = "" } = document.currentScript?.parentElement?.dataset ?? {};
let unpacked: Promise<PageFile> | undefined;

// A notebook's own host adds outputs to a page that has loaded, so there nothing happens.
document.addEventListener("DOMContentLoaded", () => {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting) continue;
        observer.unobserve(target);
        embed(target as HTMLElement);
      }
    },
    { rootMargin: "200% 0px" },
  );
  const selector = `.pgmw-caption[data-version="${version}"]`;
  for (const caption of document.querySelectorAll<HTMLElement>(selector)) {
    delete caption.dataset.version; // Each of the notebook's kernels may have left this script.
    observer.observe(caption);
  }
});

async function embed(caption: HTMLElement): Promise<void> {
  const picture = pictureOf(caption);
  if (!picture) return;
  unpacked ??= unpack<PageFile>(file);
  const { before, after } = await unpacked;
  const frame = document.createElement("iframe");
  frame.className = "pgmw-embedded";
  frame.style.cssText =
    "width:100%;height:0;visibility:hidden;box-sizing:border-box;" +
    "border:1px solid #8886;border-radius:8px";
  frame.srcdoc = before + caption.dataset.content + after;
  const loaded = new Promise((done) => frame.addEventListener("load", done));
  caption.before(frame);
  await loaded;
  const inside = frame.contentDocument as Document;
  followTheme(caption, inside);
  const page = await drawn(inside);
  frame.title = page.querySelector("h1")?.textContent ?? "";
  frame.style.height = `${Math.min(MOST_HEIGHT, heightFor(page, picture))}px`;
  frame.style.visibility = "";
  replace(picture, caption);
}

/** The output before the caption. Sphinx moves a PNG to a file, so its token cannot be read. */
function pictureOf(caption: HTMLElement): Element | undefined {
  const all = [...document.querySelectorAll("img, .pgmw-caption, div[class^=pgmw]:has(> svg)")];
  const previous = all[all.indexOf(caption) - 1];
  return previous?.matches(".pgmw-caption") ? undefined : previous;
}

function drawn(inside: Document): Promise<HTMLElement> {
  return new Promise((done) => {
    const look = () => {
      const page = inside.querySelector<HTMLElement>(".pgmw-page");
      if (!page) return;
      watcher.disconnect();
      done(page);
    };
    const watcher = new MutationObserver(look);
    watcher.observe(inside, { childList: true, subtree: true });
    look();
  });
}

/** A graph gets as much room as its picture had, and a list as much as it needs. */
function heightFor(page: HTMLElement, picture: Element): number {
  const [header, list, footer] = ["header", "main > *", "footer"].map(
    (part) => page.querySelector(part)?.scrollHeight ?? 0,
  );
  const graph = Math.max(LEAST_GRAPH_HEIGHT, picture.clientHeight);
  return header + (page.dataset.view === "graph" ? graph : list) + footer + 8;
}

/** The site's theme counts, not the reader's setting. Light text is the sign of a dark one. */
function followTheme(caption: HTMLElement, inside: Document): void {
  const follow = () => {
    const green = Number(getComputedStyle(caption).color.match(/[\d.]+/g)?.[1]);
    inside.documentElement.style.colorScheme = green > 127 ? "dark" : "light";
  };
  follow();
  const watcher = new MutationObserver(follow);
  for (const root of [document.documentElement, document.body]) {
    watcher.observe(root, { attributes: true });
  }
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", follow);
}

/** Paper keeps the picture. A widget's saved state draws “No kernel”, marked with its token. */
function replace(picture: Element, caption: HTMLElement): void {
  caption.style.display = "none";
  picture.classList.add("pgmw-replaced");
  const style = document.createElement("style");
  style.textContent =
    `[data-kernel].${caption.classList[1]} { display: none }` +
    "@media screen { .pgmw-replaced { display: none !important } }" +
    "@media print { .pgmw-embedded { display: none } }";
  document.head.append(style);
}
