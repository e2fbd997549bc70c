/** Names and labels in an equation that is being typed, which the kernel may not be able to parse. */
import { RESERVED_NAME } from "../../generated/constants";
import type { Renamed } from "../../workspace/renames";

/** A quoted name or label. The last one may still be open. */
export const QUOTED = /`(?:[^`]|``)*(`|$)|'(?:[^'\\]|\\.)*('|$)|"(?:[^"\\]|\\.)*("|$)/gs;
/** A test of a node against its states, up to where the next state goes. */
export const TEST = /(`[^`]+`|[\p{L}\p{M}\p{N}_]+)\s*(?:[=!]=|(?:\snot)?\sin\s*[([{][^)\]}]*)\s*$/u;
const TOKEN = new RegExp(`${QUOTED.source}|[\\p{L}\\p{M}\\p{N}_]+`, "gsu");

const nameIn = (word: string) => (word[0] === "`" ? word.slice(1, -1).replaceAll("``", "`") : word);
const isPlain = (name: string) =>
  /^[\p{L}_][\p{L}\p{M}\d_]*$/u.test(name) && !RESERVED_NAME.test(name);

/** The text after renames. `wasNode` tells the names of nodes from other words. */
export function renamedText(text: string, to: Renamed, wasNode: (name: string) => boolean): string {
  return text.replace(TOKEN, (word, tick, single, double, at) => {
    if (single || double) {
      const [subject, label] = [TEST.exec(text.slice(0, at).slice(-400))?.[1], word.slice(1, -1)];
      const state = subject ? to.state(nameIn(subject), label) : label;
      return state === label ? word : JSON.stringify(state);
    }
    const isCalled = /^\s*(\(|=(?!=))/.test(text.slice(at + word.length));
    const old = nameIn(word);
    if (!(tick || (isPlain(word) && !isCalled)) || !wasNode(old)) return word;
    const name = to.node(old);
    return name === old ? word : isPlain(name) ? name : `\`${name.replaceAll("`", "``")}\``;
  });
}
