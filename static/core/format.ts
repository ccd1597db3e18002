/** Numbers for people. */

const MISSING = "–";
const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 12 });

/** Rounded to significant digits, in a form that a program can parse too. Whole digits are never dropped. */
export function plain(value: number, digits = 4): string {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size < 1e-4 || size >= 1e10) return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  return `${size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits))}`;
}

export function number(value: number | null | undefined, digits = 4): string {
  if (value == null || !Number.isFinite(value)) return MISSING;
  const text = plain(value, digits);
  const grouped = Math.abs(value) >= 1e4 && !text.includes("e");
  return (grouped ? GROUPED.format(Number(text)) : text).replaceAll("-", "−");
}

/** Two numbers with as many digits as it takes to tell them apart. */
export function distinguish(first: number, second: number): [string, string] {
  let digits = 4;
  while (digits < 12 && first !== second && number(first, digits) === number(second, digits)) digits++;
  return [number(first, digits), number(second, digits)];
}

export const count = (value: number) => GROUPED.format(value);

/** As in "1 point" and "1,200 points". */
export const plural = (value: number, one: string, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

export const percent = (share: number | null | undefined, decimals = 0) =>
  share == null || !Number.isFinite(share) ? MISSING : `${(100 * share).toFixed(decimals)}%`;

/** A coordinate keeps two decimals however large it is, since its neighbours may differ only there. */
const digitsOf = (value: number, digits: number) =>
  Math.abs(value) < 1e7 ? Math.max(digits, Math.trunc(Math.abs(value)).toString().length + 2) : digits;

export function tuple(values: number[], digits = 4): string {
  if (values.length === 1) return number(values[0], digitsOf(values[0], digits));
  return `(${values.map((value) => plain(value, digitsOf(value, digits)).replaceAll("-", "−")).join(", ")})`;
}

/** A number as people type or paste it, such as "−1,5", "3/8" or "½"; NaN if it is none. */
export function parseNumber(text: string): number {
  const simple = text.replace(/(?<=\d)(?=[¼-¾⅐-⅞])/, " ").normalize("NFKC").replace(/[−‐-—]/g, "-").trim();
  const mixed = /^(-?)(\d+) +(\d+[/⁄]\d+)$/.exec(simple);
  if (mixed) return (mixed[1] ? -1 : 1) * (Number(mixed[2]) + parseNumber(mixed[3]));
  const [top, bottom = "1", ...rest] = simple.replaceAll(",", ".").split(/[/⁄]/);
  const value = Number(top.trim() || NaN) / Number(bottom.trim() || NaN);
  return rest.length || !Number.isFinite(value) ? NaN : value;
}
