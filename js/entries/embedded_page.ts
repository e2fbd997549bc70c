/**
 * In an exported notebook, puts a live page in place of each picture that carries one.
 * See widgets/base/embedded_page.py. A picture stays until its page has drawn itself.
 */
import { unpack, unpackBytes } from "../offline/unpack";

type Page = { version: string; token: string; content: string };
type Shell = { version: string; before: string; after: string };
type Preview = { caption: HTMLElement; picture: HTMLElement; page?: Page; shell?: Shell };

const [LEAST_GRAPH_HEIGHT, MOST_HEIGHT] = [340, 720];
const PNG_SIGNATURE_BYTES = 8;

// A notebook's own host adds outputs to a page that has loaded, so there nothing happens.
document.addEventListener("DOMContentLoaded", async () => {
  const previews = await Promise.all(unreadPreviews().map(withParts));
  for (const preview of previews) {
    const { page, caption } = preview;
    const shell = previews.find(({ shell }) => shell && shell.version === page?.version)?.shell;
    if (!page || !shell) continue;
    const observer = new IntersectionObserver(
      (entries) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        embed(preview, shell.before + page.content + shell.after, page.token);
      },
      { rootMargin: "200% 0px" },
    );
    observer.observe(caption);
  }
});

/** Many captions hold this script, and the first to run takes them all. */
function unreadPreviews(): Preview[] {
  const selector = "img, .pgmw-caption, div[class^=pgmw]:has(> svg)";
  const all = [...document.querySelectorAll<HTMLElement>(selector)];
  return all.flatMap((caption, at) => {
    if (!at || !caption.matches(".pgmw-caption:not([data-read])")) return [];
    caption.dataset.read = "";
    return [{ caption, picture: all[at - 1] }];
  });
}

/** A PNG has them in chunks, and HTML in attributes. */
async function withParts(preview: Preview): Promise<Preview> {
  const { picture } = preview;
  const chunks = picture instanceof HTMLImageElement ? await chunksOf(picture) : undefined;
  const part = async <T>(name: string) => {
    const [bytes, text] = [chunks?.get(name), picture.dataset[name.toLowerCase()]];
    return bytes ? unpackBytes<T>(bytes) : text ? unpack<T>(text) : undefined;
  };
  return { ...preview, page: await part<Page>("pgMP"), shell: await part<Shell>("pgMS") };
}

/** Sphinx moves a picture to a file, which a page that is opened from a disk may not read. */
async function chunksOf({ src }: HTMLImageElement): Promise<Map<string, ArrayBuffer>> {
  const chunks = new Map<string, ArrayBuffer>();
  const reply = await fetch(src).catch(() => null);
  const png = reply?.ok ? await reply.arrayBuffer() : new ArrayBuffer(0);
  // Each is a length, a name, the data and a checksum.
  for (let at = PNG_SIGNATURE_BYTES; at + 12 <= png.byteLength; ) {
    const end = at + 8 + new DataView(png).getUint32(at);
    chunks.set(new TextDecoder().decode(png.slice(at + 4, at + 8)), png.slice(at + 8, end));
    at = end + 4;
  }
  return chunks;
}

async function embed({ caption, picture }: Preview, file: string, token: string): Promise<void> {
  const frame = document.createElement("iframe");
  frame.className = "pgmw-embedded";
  frame.style.cssText =
    "width:100%;height:0;visibility:hidden;box-sizing:border-box;" +
    "border:1px solid #8886;border-radius:8px";
  frame.srcdoc = file;
  const loaded = new Promise((done) => frame.addEventListener("load", done));
  caption.before(frame);
  await loaded;
  const inside = frame.contentDocument as Document;
  followTheme(caption, inside);
  const page = await drawn(inside);
  frame.title = page.querySelector("h1")?.textContent ?? "";
  frame.style.height = `${Math.min(MOST_HEIGHT, heightFor(page, picture))}px`;
  frame.style.visibility = "";
  replace(picture, caption, token);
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
function replace(picture: Element, caption: HTMLElement, token: string): void {
  caption.style.display = "none";
  picture.classList.add("pgmw-replaced");
  const style = document.createElement("style");
  style.textContent =
    `[data-kernel].${token} { display: none }` +
    "@media screen { .pgmw-replaced { display: none !important } }" +
    "@media print { .pgmw-embedded { display: none } }";
  document.head.append(style);
}
