/** Points as people write them in an exercise. */

const BRACKETED = /[([]([^()[\]]*)[)\]]/g;

function parseNumber(word: string): number {
  const [top, bottom = "1", ...rest] = word.replaceAll("−", "-").split("/");
  const value = Number(top || NaN) / Number(bottom || NaN);
  if (rest.length || !Number.isFinite(value)) throw new Error(`“${word}” is not a number.`);
  return value;
}

/**
 * Reads "(2, 10) (2, 5)" or one point on each line. A single line of bare numbers is one column, unless
 * `columns` says that it is one point. Throws an Error that says what is wrong.
 */
export function parsePoints(text: string, columns?: number): number[][] {
  const bracketed = [...text.matchAll(BRACKETED)].map((match) => match[1]);
  const stray = /(?<![\p{L}\d_])\d\S*/u.exec(text.replace(BRACKETED, " "));
  if (bracketed.length && stray) throw new Error(`“${stray[0]}” is outside the brackets.`);
  const points = (bracketed.length ? bracketed : text.split("\n"))
    .map((group) => group.split(/[\s,;]+/).filter(Boolean).map(parseNumber))
    .filter((point) => point.length);
  if (!bracketed.length && points.length === 1 && (columns ?? 1) === 1) {
    return points[0].map((value) => [value]);
  }
  const width = columns ?? points[0]?.length;
  const odd = points.findIndex((point) => point.length !== width);
  if (odd >= 0) {
    throw new Error(`Each needs ${width} coordinates, but number ${odd + 1} has ${points[odd].length}.`);
  }
  return points;
}

export const writePoints = (points: number[][]) => points.map((point) => `(${point.join(", ")})`).join(" ");
