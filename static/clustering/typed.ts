/** Points as people write them in an exercise, or paste them from one. */

import { parseNumber } from "../core/format.ts";

export interface TypedPoints {
  points: number[][];
  /** One for each point, if each has one. */
  names: string[] | null;
  /** From a header line. */
  columns: string[] | null;
}

/** What the commas in "2,10 2,5" are. */
export type Commas = "pairs" | "decimals";

/** The text can be read either way. `example` is a piece of it. */
export class AmbiguousCommas extends Error {
  constructor(readonly example: string) {
    super(`“${example}” can be a point or one number. Which is it?`);
  }
}

interface Options {
  /** How many coordinates a point must have. */
  width?: number;
  commas?: Commas;
}

const NAME = String.raw`\p{L}[\p{L}\d_′']*`;
const BRACKETED = new RegExp(String.raw`(?:(${NAME}) *[=:]? *)?([([{])([^()[\]{}]*)[)\]}]`, "gu");
const PAIR = /^[^,]+,[^,]+$/;
const STRAY_NUMBER = /(?<![\p{L}\d_])\d\S*/u;
/** Headings of a first column that counts the rows. */
const COUNTER = /^(obs\w*|point|row|id|no|i|n|#)\.?$/i;

const isName = (word: string) => new RegExp(`^${NAME}[:=]?$`, "u").test(word);
const words = (text: string) => text.split(/[\s,;]+/).filter(Boolean);

function numberOf(word: string): number {
  const value = parseNumber(word);
  if (!Number.isFinite(value)) throw new Error(`“${word}” is not a number.`);
  return value;
}

/** A piece such as "2,10", where spaces or semicolons part the pieces and no comma does. */
function commaPiece(text: string): string | undefined {
  const pieces = text.trim().split(/[\s;]+/).filter((piece) => !isName(piece));
  const parted = pieces.length > 1 && pieces.every((piece) => /^[^,]+(,[^,]+)?$/.test(piece));
  return parted ? pieces.find((piece) => piece.includes(",")) : undefined;
}

const withDecimalPoints = (text: string) => text.replace(/(?<=\d),(?=\d)/g, ".");

/** Each point's words, with its name in front if it has one. */
function splitPoints(text: string, { width, commas }: Options): string[][] {
  const bracketed = [...text.matchAll(BRACKETED)];
  const stray = STRAY_NUMBER.exec(text.replace(BRACKETED, " "));
  if (bracketed.length && stray) throw new Error(`“${stray[0]}” is outside the brackets.`);
  if (bracketed.length) {
    const inside = bracketed.map(([, , , list]) => words(commaPiece(list) ? withDecimalPoints(list) : list));
    const isSet = inside.length === 1 && (width ?? (bracketed[0][2] === "(" ? 2 : 1)) === 1;
    if (isSet) return inside[0].map((word) => [`${numberOf(word)}`]);
    inside.flat().forEach(numberOf);
    return inside.map((list, index) => [bracketed[index][1] ?? [], list].flat());
  }
  const lines = text.split("\n").filter((line) => line.trim());
  const example = lines.map(commaPiece).find(Boolean);
  const pieces = text.split(/[\s;]+/);
  if (example && commas !== "decimals" && pieces.every((piece) => PAIR.test(piece))) {
    if (!commas) throw new AmbiguousCommas(example);
    return pieces.map(words);
  }
  const found = lines.map((line) => words(example ? withDecimalPoints(line) : line));
  return found.length === 1 && (width ?? 1) === 1 ? found[0].map((word) => [word]) : found;
}

/** Reads "(2, 10) (2, 5)", "A = (2, 10)", "{2, 4, 10}" or a table. Throws an Error that says what is wrong. */
export function parsePoints(typed: string, options: Options = {}): TypedPoints {
  const text = typed.normalize("NFKC").replaceAll("、", ",").trim();
  const [first, ...others] = text.split("\n");
  const hasHeader = others.length > 0 && !STRAY_NUMBER.test(first.replace(/\(\D*\)/g, "")) &&
    !/[=:[{]/.test(first);
  const header = hasHeader
    ? first.split(/[\t,;]/.test(first) ? /[\t,;]/ : /\s+/).map((name) => name.trim()).filter(Boolean)
    : [];
  const rows = splitPoints(hasHeader ? others.join("\n") : text, options);
  const counted = COUNTER.test(header[0] ?? "") && header.length > 1 && header.length === rows[0]?.length;
  const named = rows.map((row) => counted || (row.length > 1 && isName(row[0])));
  const points = rows.map((row, index) => row.slice(+named[index]).map(numberOf));
  const width = options.width ?? points[0]?.length;
  const odd = points.findIndex((point) => point.length !== width);
  if (odd >= 0) {
    throw new Error(`Each needs ${width} coordinates, but number ${odd + 1} has ${points[odd].length}.`);
  }
  const names = rows.length && named.every(Boolean) ? rows.map(([name]) => name.replace(/[:=]$/, "")) : null;
  const columns = header.slice(header.length - width);
  if (hasHeader && header.length !== width && header.length !== width + +!!names) {
    throw new Error(`The first line names ${header.length} columns, but the points have ${width}.`);
  }
  return { points, names, columns: hasHeader ? columns : null };
}

export function writePoints({ points, names, columns }: TypedPoints): string {
  const written = points.map((point, row) =>
    `${names && isName(names[row]) ? `${names[row]} = ` : ""}(${point.join(", ")})`
  );
  return `${columns ? `${columns.join("\t")}\t\n` : ""}${written.join(" ")}`;
}

/** Each point's group, such as "1 1 2" or "a, a, b", as a number from 0. */
export function parseLabels(text: string): number[] {
  const labels = words(text.normalize("NFKC").replace(/[()[\]{}]/g, " "));
  const groups = [...new Set(labels)].sort(new Intl.Collator("en", { numeric: true }).compare);
  return labels.map((label) => groups.indexOf(label));
}
