const TAIL = 10;

/** A column's name. A long one is cut in the middle, since survey questions often differ only at the end. */
export function ColumnName({ name }: { name: string }) {
  const letters = [...name];
  const cut = letters.length > 2 * TAIL ? -TAIL : letters.length;
  return (
    <span class="column-name" title={name}>
      <span>{letters.slice(0, cut).join("")}</span>
      {letters.slice(cut).join("")}
    </span>
  );
}
