import { expect, test } from "vitest";
import { cardHeight } from "../editor/canvas/geometry";
import * as cases from "../generated/cases";
import { measure, percent, statistic, utility } from "./format";

test.each(cases.percent)("percent(%s, %s, %s) is %s, as in Python", (p, certain, floor, text) => {
  expect(percent(p as number, certain as boolean, floor as number)).toBe(text);
});

test.each(cases.statistic)(
  "statistic(%s, %s, %s) is %s, as in Python",
  (value, low, high, text) => {
    expect(statistic(value as number, low as number, high as number)).toBe(text);
  },
);

test.each(cases.measure)("measure(%s, %s) is %s, as in Python", (value, spread, text) => {
  expect(measure(value as number, spread as number)).toBe(text);
});

test.each(cases.utility)("utility(%s) is %s, as in Python", (value, text) => {
  expect(utility(value as number)).toBe(text);
});

test.each(cases.cardHeight)(
  "cardHeight(%s, %s, %s) is %s, as in Python",
  (states, small, banded, height) => {
    expect(cardHeight(states as number, small as boolean, banded as boolean)).toBe(height);
  },
);
