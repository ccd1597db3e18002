import { strictEqual } from "node:assert";
import { test } from "node:test";
import { parseNumber, tuple } from "./format.ts";

test("a coordinate keeps its decimals", () => {
  strictEqual(tuple([183.5, 72.25], 3), "(183.5, 72.25)");
  strictEqual(tuple([2010.3333, -1 / 3]), "(2010.33, −0.3333)");
});

test("numbers are read as people type them", () => {
  for (const text of ["-1.5", "−1,5", "–3/2", " -1 1/2", "-1½", "－１.５", "-15e-1"]) {
    strictEqual(parseNumber(text), -1.5, text);
  }
  for (const text of ["", "x", "1/0", "/2", "1/2/3", "1 2", "1e999"]) {
    strictEqual(parseNumber(text), NaN, text);
  }
});
