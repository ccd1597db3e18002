import { deepStrictEqual, throws } from "node:assert";
import { test } from "node:test";
import { AmbiguousCommas, parseLabels, parsePoints, writePoints } from "./typed.ts";

const pointsOf = (...given: Parameters<typeof parsePoints>) => parsePoints(...given).points;

test("points are read as people write them", () => {
  const forms = [
    "(2, 10) (−1.5, 1/4)",
    "(2, 10) (–1.5, ¼)",
    "（２，10）、（－1.5，0.25）",
    "A1=(2,10), A2=(-1.5,.25)",
    "D = {(2, 10), (-1.5, .25)}",
    "[[2, 10], [-1.5, 0.25]]",
    "2\t10\n\n-1.5;25e-2\n",
    "2,10\n-1.5,0.25",
    "2;10\n-1,5;0,25",
    "(2; 10) (-1,5; 0,25)",
    "x y\n2 10\n-1.5 0.25",
    "Obs. X1 X2\n1 2 10\n2 -1.5 0.25",
    "A: 2 10\nB: -1.5 0.25",
  ];
  for (const text of forms) deepStrictEqual(pointsOf(text), [[2, 10], [-1.5, 0.25]], text);
});

test("a set or one line of numbers is a column, unless a point is expected", () => {
  for (const text of ["2, 4, 10", "2,4,10", "{2, 4, 10}", "X = [2, 4, 10]", "height\n2\n4\n10"]) {
    deepStrictEqual(pointsOf(text), [[2], [4], [10]], text);
  }
  deepStrictEqual(pointsOf("1, 2", { width: 2 }), [[1, 2]]);
  deepStrictEqual(pointsOf("(1, 2)", { width: 1 }), [[1], [2]]);
});

test("names and a header are kept", () => {
  deepStrictEqual(parsePoints("Name\tHeight (cm)\tAge\nAda\t162\t36\nBo\t170\t20"), {
    points: [[162, 36], [170, 20]],
    names: ["Ada", "Bo"],
    columns: ["Height (cm)", "Age"],
  });
  deepStrictEqual(parsePoints("A₁(2, 10), A₂(2, 5)").names, ["A1", "A2"]);
});

test("commas that can be read two ways are asked about", () => {
  const text = "2,10 2,5 8,4";
  throws(() => parsePoints(text), AmbiguousCommas);
  deepStrictEqual(pointsOf(text, { commas: "pairs" }), [[2, 10], [2, 5], [8, 4]]);
  deepStrictEqual(pointsOf(text, { commas: "decimals" }), [[2.1], [2.5], [8.4]]);
});

test("what is written is read back exactly", () => {
  const points = [[1e-300, 1.7e21], [0.1 + 0.2, -3]];
  for (const more of [{ names: null, columns: null }, { names: ["A", "B"], columns: ["bill length", "y"] }]) {
    deepStrictEqual(parsePoints(writePoints({ points, ...more })), { points, ...more });
  }
});

test("nothing is dropped in silence", () => {
  throws(() => parsePoints("(1, 2) (3, 4"), /“3,” is outside the brackets/);
  throws(() => parsePoints("(1, 2) (3)"), /number 2 has 1/);
  throws(() => parsePoints("a b c\n1 2\n3 4"), /names 3 columns/);
  for (const word of ["1/0", "1e999", "/2", "x"]) {
    throws(() => parsePoints(`(1, ${word})`), /is not a number/);
  }
});

test("labels may be numbers or letters", () => {
  deepStrictEqual(parseLabels("2, 10, 1, 2"), [1, 2, 0, 1]);
  deepStrictEqual(parseLabels("[b a b]"), [1, 0, 1]);
});
