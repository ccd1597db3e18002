/** The segments side by side: their profiles, and their most typical rows. */

import { useState } from "preact/hooks";
import { count, number, percent, plural } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import { isClustered } from "../core/types.ts";
import { ClusterBadge } from "../ui/index.ts";
import type { Profile, Summary } from "./segmenting.tsx";

const MOST_COLUMNS = 40;
const LEVELS_SHOWN = 3;
/** Places in a spread, which has the 10th, 25th, 50th, 75th and 90th percentile. */
const [LOW, MEDIAN, HIGH] = [1, 2, 3];

const segmentName = (names: string[], at: number) => names[at] || `Segment ${at + 1}`;

interface Props {
  summary: Summary;
  names: string[];
}

/** The clustered columns come first, and of each kind those that differ most. */
function shownColumns({ columns }: Summary): Profile[] {
  const ranked = columns.filter((column) => column.numbers || column.categories)
    .toSorted((one, other) => other.contrast - one.contrast);
  const clustered = ranked.filter(({ recipe }) => isClustered(recipe.use));
  const others = ranked.filter(({ recipe }) => !isClustered(recipe.use));
  return [...clustered.slice(0, MOST_COLUMNS), ...others.slice(0, MOST_COLUMNS)];
}

export function Profiles(
  { summary, names, onRename }: Props & { onRename(at: number, name: string): unknown },
) {
  const columns = shownColumns(summary);
  const cells = (at: number | null) =>
    columns.map((column) => <Cell key={column.recipe.name} column={column} at={at} />);
  return (
    <>
      <div class="segments-scroll" tabIndex={0} role="region" aria-label="Profiles">
        <table class="segment-profiles">
          <thead>
            <tr>
              <th scope="col">Segment</th>
              {columns.map(({ recipe: { name, use } }) => (
                <th key={name} scope="col" title={name}>
                  <span>{name}</span>
                  {!isClustered(use) && <small>not clustered</small>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {summary.segments.map((segment, at) => (
              <tr key={at} style={{ "--colour": clusterColour(at) }}>
                <th scope="row">
                  <div class="segment-title">
                    <ClusterBadge index={at} />
                    <Name at={at} name={names[at]} onRename={onRename} />
                    <b>{percent(segment.share, segment.share < 0.01 ? 1 : 0)}</b>
                  </div>
                  <p>{segment.sentence}</p>
                  <small>
                    {plural(segment.size, "row")} ·{" "}
                    <span
                      class={/\bstable/.test(segment.stability_word) ? "" : "error-text"}
                      title="How well it comes back when the rows are resampled, from 0 to 1"
                    >
                      {segment.stability_word}, {segment.stability?.toFixed(2) ?? "–"}
                    </span>
                  </small>
                </th>
                {cells(at)}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row">All rows</th>
              {cells(null)}
            </tr>
          </tfoot>
        </table>
      </div>
      <p class="segments-key">
        Numbers are medians, tinted <span class="low">below</span> or <span class="high">above</span>{" "}
        that of all rows. A bar is the segment’s middle half, among all rows from lowest to highest.
        {summary.columns.length > MOST_COLUMNS && " The columns that differ most are shown."}
      </p>
    </>
  );
}

/** What is being typed stays until the server has it. */
function Name(
  { at, name, onRename }: { at: number; name: string; onRename(at: number, name: string): unknown },
) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <input
      type="text"
      aria-label={`Name of segment ${at + 1}`}
      title="Give it a name"
      placeholder={segmentName([], at)}
      maxLength={100}
      value={typed ?? name}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onChange={async ({ currentTarget: { value } }) => {
        await onRename(at, value);
        setTyped((latest) => latest === value ? null : latest);
      }}
    />
  );
}

/** `at` is the segment, or null for all the rows. */
function Cell({ column: { recipe, numbers, categories }, at }: { column: Profile; at: number | null }) {
  if (categories) {
    const shares = at === null ? categories.overall : categories.shares[at];
    const levels = categories.levels.map((level, place) => ({ level, share: shares[place] }))
      .filter(({ share }) => share > 0).sort((one, other) => other.share - one.share);
    const all = levels.map(({ level, share }) => `${level}: ${percent(share)}`).join("\n");
    return (
      <td data-label={recipe.name} title={all}>
        {levels.slice(0, LEVELS_SHOWN).map(({ level, share }) => (
          <div key={level} class="level" style={{ "--share": share }}>
            <span>{level}</span> {share < 0.005 ? "<1%" : percent(share)}
          </div>
        ))}
      </td>
    );
  }
  const spread = at === null ? numbers!.overall : numbers!.spreads[at];
  const ranks = at === null || spread[MEDIAN] === null ? null : numbers!.ranks[at];
  const lean = at === null ? 0 : numbers!.leans[at];
  return (
    <td
      data-label={recipe.name}
      class={`figure ${lean < 0 ? "low" : "high"}`}
      style={{ "--strength": Math.abs(lean) }}
      title={`Middle half: ${number(spread[LOW], 3)} to ${number(spread[HIGH], 3)}`}
    >
      {number(spread[MEDIAN], 3)}
      {ranks && <div class="range" style={{ "--from": ranks[LOW], "--to": ranks[HIGH] }} />}
    </td>
  );
}

export function TypicalRows({ summary: { segments, columns }, names }: Props) {
  const shown = columns.slice(0, 2 * MOST_COLUMNS);
  return (
    <div class="segments-scroll" tabIndex={0} role="region" aria-label="Typical rows">
      <table class="table typical-rows">
        <caption>The rows nearest to each segment’s centre</caption>
        <thead>
          <tr>
            <th scope="col">Segment</th>
            <th scope="col">Row</th>
            {shown.map(({ recipe: { name } }) => <th key={name} scope="col">{name}</th>)}
          </tr>
        </thead>
        {segments.map(({ typical }, at) => (
          <tbody key={at}>
            {typical.map(({ row, cells }, place) => (
              <tr key={row}>
                {place === 0 && (
                  <th scope="rowgroup" rowSpan={typical.length}>
                    <ClusterBadge index={at} /> {segmentName(names, at)}
                  </th>
                )}
                <td class="muted">{count(row + 1)}</td>
                {shown.map((_, column) => <td key={column}>{cells[column]}</td>)}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}
