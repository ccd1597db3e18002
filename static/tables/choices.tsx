import { asOptions, Button, Select } from "../ui/index.ts";
import type { ReadOptions } from "./dataset.ts";
import type { Draft } from "./draft.ts";

const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  "cp1252": "Western (1252)",
  "cp1250": "Central Europe (1250)",
  "cp1251": "Cyrillic (1251)",
  "mac-roman": "Mac Roman",
  "gbk": "GBK",
  "gb18030": "GB 18030",
  "big5": "Big5",
  "cp932": "Shift-JIS",
  "euc_jp": "EUC-JP",
  "cp949": "Korean (949)",
};
const DELIMITERS = { ",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar" };
const DECIMALS = { ".": "Point: 1,234.5", ",": "Comma: 1.234,5" };
const HEADER_ROWS = 30;
const ANSWERS: Record<string, Record<string, ReadOptions>> = {
  "ambiguous-decimal": { "The point is decimal": { decimal: "." }, "The comma is decimal": { decimal: "," } },
  "ambiguous-delimiter": { "Two numbers": { delimiter: "," }, "One number": { delimiter: "\t" } },
};

/** The options, with the chosen one among them whatever it is. */
const including = (options: Record<string, string>, value: string) =>
  value in options ? options : { [value]: value || "Automatic", ...options };

/** How the file was read, with each choice changeable. */
export function Choices({ draft }: { draft: Draft }) {
  const read = draft.preview.value?.read_as;
  const chosen = { ...read, ...draft.options.value };
  // A file that was refused may be of any format.
  const suffix = draft.file.name.toLowerCase().match(
    /\.(xls[xb]?|ods|parquet|npy|json|arff|png|jpe?g|tiff?|webp|heic)$/,
  )?.[1];
  const format = read?.format ?? suffix ?? "text";
  if (!/^(text|xls|ods)/.test(format)) return null;

  const choice = (label: string, name: "encoding" | "delimiter" | "decimal" | "sheet", options = {}) => (
    <Select
      label={label}
      value={chosen[name] ?? ""}
      options={including(options, chosen[name] ?? "")}
      onChange={(value) => value && draft.read({ [name]: value })}
    />
  );
  // Keys that are whole numbers would be listed before "None".
  const header = chosen.header_row == null ? "" : `row ${chosen.header_row + 1}`;
  const rows = Array.from({ length: HEADER_ROWS }, (_, row) => [`row ${row + 1}`, `Row ${row + 1}`]);
  return (
    <div class="import-choices">
      {format === "text" && choice("Encoding", "encoding", ENCODINGS)}
      {format === "text" && choice("Delimiter", "delimiter", DELIMITERS)}
      {read?.sheet && choice("Sheet", "sheet", asOptions(read.sheets))}
      {choice("Decimal mark", "decimal", DECIMALS)}
      <Select
        label="Header"
        value={header}
        options={including({ "row 0": "None", ...Object.fromEntries(rows) }, header)}
        onChange={(value) => value && draft.read({ header_row: Number(value.slice("row ".length)) - 1 })}
      />
    </div>
  );
}

/** The two readings of an ambiguous file, each one click away. */
export function Answers({ code, draft }: { code: string; draft: Draft }) {
  const answers = ANSWERS[code];
  return answers && (
    <span class="import-answers">
      {Object.entries(answers).map(([title, options]) => (
        <Button
          key={title}
          onClick={() => draft.read(options)}
        >
          {title}
        </Button>
      ))}
    </span>
  );
}
