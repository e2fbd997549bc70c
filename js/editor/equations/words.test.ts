import { expect, test } from "vitest";
import { renamedText } from "./words";

const names: Record<string, string> = { "Strike?": "Strike", A: "泵 A", max: "if", B: "A" };
const to = {
  node: (name: string) => names[name] ?? name,
  state: (node: string, state: string) => (node === "S" && state === "wet" ? "damp" : state),
};

test.each([
  ["30 * `Strike?` + 5 +", "30 * Strike + 5 +"],
  ["max(A, B, max, AB", "max(`泵 A`, A, `if`, AB"],
  ["'wet' if S in ('A', 'wet') else 'A", `'wet' if S in ('A', "damp") else 'A`],
])("the draft %s follows renames", (text, expected) => {
  expect(renamedText(text, to, () => true)).toBe(expected);
});
