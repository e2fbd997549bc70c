// Bundles each module of js/entries into pgm_widgets/static, with the licences of what they hold.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, parse, resolve } from "node:path";
import { build } from "esbuild";

const outdir = "pgm_widgets/static";
const noTransitions = "./js/editor/canvas/no_transitions.ts";
const withoutPreact = ["js/entries/loader.ts", "js/entries/page_worker.ts"];
const embedded = "js/entries/embedded_page.ts";
const editor = "js/entries/editor.tsx";
const onDemand = "js/editor/panels/on_demand.ts";
const entries = readdirSync("js/entries").map((name) => `js/entries/${name}`);
/** `import modules from "every:./folder"` gives each of the folder's modules by its file's name. */
const everyModule = {
  name: "every",
  setup(bundler) {
    bundler.onResolve({ filter: /^every:/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice("every:".length)),
      namespace: "every",
    }));
    bundler.onLoad({ filter: /./, namespace: "every" }, ({ path }) => {
      const files = readdirSync(path).filter((file) => /^\w+\.tsx?$/.test(file));
      const imports = files.map((file, at) => `import * as m${at} from "./${file}";`);
      const entries = files.map((file, at) => `${parse(file).name}: m${at}`);
      return { contents: `${imports.join("")} export default {${entries}};`, resolveDir: path };
    });
  },
};
const options = {
  plugins: [everyModule],
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  alias: { "d3-interpolate": noTransitions, "d3-transition": noTransitions },
  charset: "utf8",
  tsconfigRaw: { compilerOptions: { useDefineForClassFields: true } },
  jsxFactory: "jsxElement",
  jsxFragment: "jsxFragment",
  logLevel: "warning",
};
// Every widget's saved state holds the loader, and a worker draws nothing.
await build({ ...options, entryPoints: withoutPreact });
// A notebook's output holds this one as a plain script.
await build({ ...options, entryPoints: [embedded], format: "iife" });
const withPreact = { ...options, inject: ["./js/shared/jsx.ts"], metafile: true };
const others = await build({
  ...withPreact,
  entryPoints: entries.filter((entry) => ![...withoutPreact, embedded, editor].includes(entry)),
});

const split = await buildEditor();

const packages = Object.keys({ ...others.metafile.inputs, ...split.inputs }).flatMap(
  (path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const licences = [...new Set(packages)]
  .sort()
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
writeFileSync(`${outdir}/LICENSES.txt`, licences.join("\n\n"));

/**
 * The editor is built as editor.js and .css, which it opens with, and editor_panels.js and .css,
 * which hold whatever only on_demand.ts needs. The second script imports the rest from the first.
 */
async function buildEditor() {
  // With two entries that both import the editor, esbuild puts all of it in one shared chunk.
  const { outputFiles, metafile } = await build({
    ...withPreact,
    entryPoints: { stub: editor },
    stdin: { contents: `import "./${editor}"; export * from "./${onDemand}";`, resolveDir: "." },
    splitting: true,
    chunkNames: "editor",
    write: false,
  });
  const text = (name) => outputFiles.find(({ path }) => basename(path) === name).text;
  const inputs = (name) => Object.keys(metafile.outputs[`${outdir}/${name}`].inputs);

  // The editor's own entry is left as a stub that passes on one export of that chunk. The chunk
  // makes it its default export, so that the stub is not needed.
  const [, exported] = /^import\{([\w$]+)/.exec(text("stub.js"));
  const [, body, list] = /^(.*)export\{([^}]*)\};\s*$/s.exec(text("editor.js"));
  const pairs = list.split(",").map((each) => each.split(" as "));
  const [local] = pairs.find((pair) => pair.at(-1) === exported);
  writeFileSync(`${outdir}/editor.js`, `${body}export{${list},${local} as default};\n`);
  writeFileSync(`${outdir}/editor.css`, text("stub.css"));
  writeFileSync(`${outdir}/editor_panels.js`, text("stdin.js"));

  // esbuild does not split styles, so those that the editor lacks are bundled again.
  const styles = inputs("stdin.css").filter((path) => !inputs("stub.css").includes(path));
  const contents = styles.map((path) => `@import "./${path}";`).join("");
  await build({
    ...options,
    stdin: { contents, loader: "css", resolveDir: "." },
    entryNames: "editor_panels",
  });
  return metafile;
}
