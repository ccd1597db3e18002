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
  return (grouped ? GROUPED.format(Number(text)) : text).replaceAll(
    "-",
    "−",
  );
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

export const tuple = (values: number[], digits = 4) =>
  values.length === 1
    ? number(values[0], digits)
    : `(${values.map((value) => plain(value, digits).replaceAll("-", "−")).join(", ")})`;
