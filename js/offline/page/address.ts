/** A reading in the page's address: `#Wet=yes&do(Hose)=on&likelihood(Rain)=1,0.2&source()=Sky`. */
import { t } from "../../shared/messages";
import { type Finding, likelihoodFinding, type Reading } from "../evidence";
import type { OfflineKernel } from "../kernel";

/** No findings, as against no fragment, which means those that the author saved. */
const NOTHING = "none";

function encoded(text: string): string {
  // Unlike encodeURIComponent, this also escapes brackets, and takes any text.
  return new URLSearchParams({ "": text }).toString().slice(1);
}

function decoded(text: string): string {
  return new URLSearchParams(`=${text}`).get("") ?? "";
}

function partOf(finding: Finding): string {
  const name = encoded(finding.name);
  const value = "state" in finding ? encoded(finding.state) : finding.values.join();
  return `${finding.kind === "observed" ? name : `${finding.kind}(${name})`}=${value}`;
}

/** The same findings give the same text, in whatever order they were set. */
export function fragmentOf({ findings, source }: Reading): string {
  const parts = findings.map(partOf).sort();
  if (source !== null) parts.push(`source()=${encoded(source)}`);
  return parts.join("&") || NOTHING;
}

export function readingOf(fragment: string): Reading {
  const reading: Reading = { findings: [], source: null };
  for (const part of fragment === NOTHING ? [] : fragment.split("&")) {
    const found = /^(?:(do|likelihood|source)\(([^=]*)\)|([^=]*))=(.*)$/.exec(part);
    if (!found) throw new Error(t("“{text}” is not a finding.", { text: decoded(part) }));
    const [, kind, inner, plain, value] = found;
    const [name, state] = [decoded(inner ?? plain), decoded(value)];
    if (kind === "source") reading.source = state;
    else if (kind === "likelihood") {
      const values = value.split(",").map((each) => Number(each || Number.NaN));
      reading.findings.push(likelihoodFinding(name, values));
    } else reading.findings.push({ name, kind: kind ? "do" : "observed", state });
  }
  return reading;
}

/** Show what the address holds, now and whenever it changes, and keep it up to date. */
export function followAddress(
  kernel: OfflineKernel,
  start: Reading,
  complain: (text: string | null) => void,
): Promise<void> {
  const read = async () => {
    const fragment = location.hash.slice(1);
    try {
      await kernel.show(fragment ? readingOf(fragment) : start);
    } catch (error) {
      await kernel.show(start);
      const reason = (error as Error).message;
      complain(t("The findings in this link were not used. {reason}", { reason }));
    }
  };
  const saved = fragmentOf(start);
  kernel.on("change:_serial", () => {
    const fragment = fragmentOf(kernel.reading);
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
