/**
 * A reading in the page's address: `#Wet=yes&do(Hose)=on&likelihood(Rain)=yes:1,no:0.2&source()=Sky`.
 * Nothing goes by position, since a link outlives the page that made it.
 */
import { t } from "../../shared/messages";
import type { GraphNode } from "../../workspace/graph";
import { type Finding, likelihoodFinding, type Reading } from "../evidence";
import type { OfflineKernel } from "../kernel";

type NodeOf = (name: string) => GraphNode;

/** No findings, as against no fragment, which means those that the author saved. */
const NOTHING = "none";

function encoded(text: string): string {
  // Unlike encodeURIComponent, this also escapes brackets, and takes any text.
  return new URLSearchParams({ "": text }).toString().slice(1).replaceAll("+", "%20");
}

function decoded(text: string): string {
  // A typed plus, as in the blood group A+, is no space.
  return new URLSearchParams(`=${text.replaceAll("+", "%2B")}`).get("") ?? "";
}

function weightsText({ states }: GraphNode, values: readonly number[]): string {
  return states.map((state, at) => `${encoded(state)}:${values[at]}`).join();
}

/** The weights in the order of the node's states. */
function weightsOf(node: GraphNode, text: string): number[] {
  const { name, states } = node;
  const pairs = text.split(",").map((pair) => /^(.*):([^:]+)$/.exec(pair) ?? []);
  const weights = new Map(pairs.map(([, state, weight]) => [state && decoded(state), weight]));
  if (pairs.length === states.length && states.every((state) => weights.has(state)))
    return states.map((state) => Number(weights.get(state)));
  const example = decoded(weightsText(node, Array(states.length).fill(1)));
  throw new Error(
    t("The likelihood of {name} must name each state once, as in {example}.", { name, example }),
  );
}

function partOf(finding: Finding, nodeOf: NodeOf): string {
  const name = encoded(finding.name);
  const value =
    "state" in finding ? encoded(finding.state) : weightsText(nodeOf(finding.name), finding.values);
  return `${finding.kind === "observed" ? name : `${finding.kind}(${name})`}=${value}`;
}

/** The same findings give the same text, in whatever order they were set. */
export function fragmentOf({ findings, source }: Reading, nodeOf: NodeOf): string {
  const parts = findings.map((finding) => partOf(finding, nodeOf)).sort();
  if (source !== null) parts.push(`source()=${encoded(source)}`);
  return parts.join("&") || NOTHING;
}

function readingOf(fragment: string, nodeOf: NodeOf): Reading {
  const reading: Reading = { findings: [], source: null };
  for (const part of fragment === NOTHING ? [] : fragment.split("&")) {
    const found = /^(?:(do|likelihood|source)\(([^=]*)\)|([^=]*))=(.*)$/.exec(part);
    if (!found) throw new Error(t("“{text}” is not a finding.", { text: decoded(part) }));
    const [, kind, inner, plain, value] = found;
    const [name, state] = [decoded(inner ?? plain), decoded(value)];
    if (kind === "source") reading.source = state;
    else if (kind === "likelihood")
      reading.findings.push(likelihoodFinding(name, weightsOf(nodeOf(name), value)));
    else reading.findings.push({ name, kind: kind ? "do" : "observed", state });
  }
  return reading;
}

/** Show what the address holds, now and whenever it changes, and keep it up to date. */
export function followAddress(
  kernel: OfflineKernel,
  start: Reading,
  complain: (text: string | null) => void,
): Promise<void> {
  let latest = 0;
  const read = async () => {
    const turn = ++latest;
    const fragment = location.hash.slice(1);
    try {
      await kernel.show(fragment ? readingOf(fragment, kernel.node) : start);
    } catch (error) {
      if (turn !== latest) return; // A slow answer kept this link waiting, and another has come.
      await kernel.show(start);
      const reason = (error as Error).message;
      complain(t("The findings in this link were not used. {reason}", { reason }));
    }
  };
  const saved = fragmentOf(start, kernel.node);
  kernel.on("change:_serial", () => {
    const fragment = fragmentOf(kernel.reading, kernel.node);
    complain(null);
    try {
      const [file] = location.href.split("#");
      history.replaceState(null, "", fragment === saved ? file : `${file}#${fragment}`);
    } catch {
      // A sandboxed frame may have no address of its own.
    }
  });
  window.addEventListener("hashchange", read);
  return read();
}
