import { expect, test } from "vitest";
import * as cases from "../../generated/cases";
import type { Density } from "../../generated/protocol";
import { readSpan, spanText } from "./findings";
import { densityOf, standardCdf } from "./mixture";

test.each(cases.density)("a mixture with the weights %s is drawn as in Python", (...each) => {
  const [weights, means, sds, expected] = each as unknown as [
    number[],
    number[],
    number[],
    Density,
  ];
  const found = densityOf(weights.map((weight, at) => ({ weight, mean: means[at], sd: sds[at] })));
  const numbers = (d: Density) => [
    d.mean ?? 0,
    d.median,
    d.low,
    d.high,
    d.start,
    d.stop,
    ...d.stems.flat(),
  ];
  expect(numbers(found)).toEqual(numbers(expected).map((n) => expect.closeTo(n, 5)));
  expect(found.heights).toEqual(expected.heights.map((height) => expect.closeTo(height, 2)));
});

test.each([
  [-1, 0.15865525393145707],
  [-2.999, 0.0013543365337271066],
  [-3, 0.0013498980316300933],
  [-10, 7.61985302416047e-24],
  [Infinity, 1],
])("the standard Normal's cdf at %s keeps its digits", (z, expected) => {
  expect(standardCdf(z) / expected).toBeCloseTo(1, 9);
});

test.each([
  ["70", 70, 70],
  ["−１.５e2", -150, -150],
  ["60..80", 60, 80],
  ["-1.5 to -.5", -1.5, -0.5],
  ["> 60", 60, null],
  ["≤80", null, 80],
  ["", null, null],
])("“%s” is read, and read back", (text, low, high) => {
  expect(readSpan(text, false)).toEqual({ low, high });
  expect(readSpan(spanText({ low, high }), true)).toEqual({ low, high });
});

test.each([
  ["300000 €", "€", 3e5, 3e5],
  ["€300,000", "€", 3e5, 3e5],
  [">= 300 000€", "€", 3e5, null],
  ["1,000..1,234,567.5", "", 1000, 1234567.5],
  ["60 kN to 80 kN", "kN", 60, 80],
  ["2e-5 1/h", "1/h", 2e-5, 2e-5],
  ["66.8%", "%", 66.8, 66.8],
])("“%s” is read in the unit “%s”", (text, unit, low, high) => {
  expect(readSpan(text, true, unit, "en")).toEqual({ low, high });
});

test("another unit is refused, and so is a comma that may be a decimal sign", () => {
  for (const text of ["5 km", "5 mm", "m", "5m5", "5%"])
    expect(readSpan(text, true, "m")).toBeNull();
  expect(readSpan("1,500", true, "", "de")).toBeNull();
});

test.each([
  "1,00",
  "0,125",
  "1.234,567",
  "100 200",
  "60 80",
  "80..60",
  "1...5",
  "1e999",
  "ten",
  ">3",
])("“%s” is refused", (text) => {
  expect(readSpan(text, true)).toBeNull();
});
