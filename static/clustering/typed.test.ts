import { deepStrictEqual, throws } from "node:assert";
import { test } from "node:test";
import { parsePoints, writePoints } from "./typed.ts";

test("points are read as people write them", () => {
  const forms = [
    "(2, 10) (−1.5, 1/4)",
    "A1=(2,10), A2=(-1.5,.25)",
    "[[2, 10], [-1.5, 0.25]]",
    "2\t10\n\n-1.5;25e-2\n",
  ];
  for (const text of forms) deepStrictEqual(parsePoints(text), [[2, 10], [-1.5, 0.25]]);
});

test("one line of bare numbers is a column, unless a point is expected", () => {
  deepStrictEqual(parsePoints("1, 2"), [[1], [2]]);
  deepStrictEqual(parsePoints("1, 2", 2), [[1, 2]]);
});

test("what is written is read back exactly", () => {
  const points = [[1e-300, 1.7e21], [0.1 + 0.2, -3]];
  deepStrictEqual(parsePoints(writePoints(points)), points);
});

test("nothing is dropped in silence", () => {
  throws(() => parsePoints("(1, 2) (3, 4"), /“3,” is outside the brackets/);
  throws(() => parsePoints("(1, 2) (3)"), /number 2 has 1/);
  for (const word of ["1/0", "1e999", "/2", "x"]) {
    throws(() => parsePoints(`(1, ${word})`), /is not a number/);
  }
});
