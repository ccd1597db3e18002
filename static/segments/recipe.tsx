/** The recipe, column by column. Changes are gathered, and then sent at once. */

import { useState } from "preact/hooks";
import { number, plural } from "../core/format.ts";
import { isClustered, type State } from "../core/types.ts";
import { Button, Field, NumberInput, Select, Switch } from "../ui/index.ts";
import type { Profile, Summary } from "./segmenting.tsx";

type Step = Profile["recipe"];

const TEXT_USES = { category: "Category", describe: "Describe only", ignore: "Leave out" };
const USES = { number: "Number", log: "Log", ...TEXT_USES };
const PAGE_ROWS = 60;

interface Props {
  state: State;
  summary: Summary;
  hidden: boolean;
  onApply(changes: object): unknown;
}

export function RecipeEditor({ state, summary: { columns }, hidden, onApply }: Props) {
  const original = {
    steps: columns.map(({ recipe }) => recipe),
    rows: (state.recipe!.left_out ?? []).map((row) => row + 1).join(", "),
    unit: state.recipe!.unit_length,
    weight: state.settings.weight ?? "",
    method: state.method as string,
  };
  const [draft, setDraft] = useState(original);
  const [shown, setShown] = useState(PAGE_ROWS);
  if (hidden) return null;
  const change = (changes: Partial<typeof draft>) => setDraft((last) => ({ ...last, ...changes }));
  const changeStep = (at: number, changes: Partial<Step>) =>
    change({ steps: draft.steps.with(at, { ...draft.steps[at], ...changes }) });
  const changed = JSON.stringify(draft) !== JSON.stringify(original);
  const rows = draft.rows.split(/[\s,;]+/).filter(Boolean).map(Number);
  const steps = draft.steps.map((step): Step =>
    step.name === draft.weight ? { ...step, use: "describe" } : step
  );
  const fault = !rows.every((row) => Number.isInteger(row) && row >= 1 && row <= state.rows)
    ? `Rows are numbered from 1 to ${state.rows}.`
    : !steps.some(({ use }) => isClustered(use)) &&
      "Use at least one column as a number, a log or a category.";
  const apply = () =>
    onApply({
      method: draft.method,
      weight: draft.weight || null,
      recipe: { columns: steps, left_out: rows.map((row) => row - 1), unit_length: draft.unit },
    });
  return (
    <>
      <div class="segments-scroll" tabIndex={0} role="region" aria-label="Recipe">
        <ul class="recipe">
          {columns.slice(0, shown).map((column, at) => (
            <Row
              key={at}
              column={column}
              step={steps[at]}
              onChange={(changes) => changeStep(at, changes)}
            />
          ))}
        </ul>
        {shown < columns.length && (
          <Button kind="quiet" onClick={() => setShown(columns.length)}>
            Show all {plural(columns.length, "column")}
          </Button>
        )}
        <div class="recipe-options">
          <Field label="Rows left out of the fit">
            <input
              type="text"
              placeholder="None"
              value={draft.rows}
              onInput={(event) => change({ rows: event.currentTarget.value })}
            />
          </Field>
          <Field label="Weigh rows by">
            <select value={draft.weight} onChange={(event) => change({ weight: event.currentTarget.value })}>
              <option value="">Nothing</option>
              {columns.map(({ numeric, recipe: { name } }) =>
                numeric && <option key={name} value={name}>{name}</option>
              )}
            </select>
          </Field>
          <Select
            label="Method"
            options={{ kmeans: "k-means", mixture: "Gaussian mixture" }}
            value={draft.method}
            onChange={(method) => change({ method })}
          />
          <Switch
            label="Scale rows to length 1, for embeddings"
            value={draft.unit}
            onChange={(unit) => change({ unit })}
          />
        </div>
      </div>
      <div class="row recipe-actions">
        <p class={fault ? "error-text" : "muted"} role="status">
          {fault || (changed ? "Your browser’s Back button brings the present segments back." : "")}
        </p>
        <Button disabled={!changed} onClick={() => setDraft(original)}>Discard changes</Button>
        <Button kind="primary" disabled={!changed || Boolean(fault)} onClick={apply}>Segment again</Button>
      </div>
    </>
  );
}

function Row(
  { column, step, onChange }: { column: Profile; step: Step; onChange(changes: Partial<Step>): void },
) {
  const { numbers, categories, missing, recipe } = column;
  const { name, use } = step;
  return (
    <li class={isClustered(use) ? "" : "unused"}>
      <b title={name}>{name}</b>
      <div class="recipe-shapes">
        {numbers && (
          <Histogram counts={numbers.histogram} title={`${number(numbers.low)} to ${number(numbers.high)}`} />
        )}
        {numbers?.logged_histogram && (
          <>
            → <Histogram counts={numbers.logged_histogram} title="Logged" />
          </>
        )}
        {categories && <Histogram counts={categories.overall} title={categories.levels.join(", ")} />}
      </div>
      <select
        aria-label={`Use of ${name}`}
        value={use}
        onChange={(event) => onChange({ use: event.currentTarget.value as Step["use"] })}
      >
        {Object.entries(column.numeric ? USES : TEXT_USES).map(([value, title]) => (
          <option key={value} value={value}>{title}</option>
        ))}
      </select>
      <div class="recipe-why">
        <p>{use === recipe.use ? recipe.reason : "Your choice."}</p>
        {missing > 0 && isClustered(use) && (
          <div class="row">
            {plural(missing, "gap")}:
            <select
              aria-label={`Gaps in ${name}`}
              value={step.gaps}
              onChange={(event) => onChange({ gaps: event.currentTarget.value as Step["gaps"] })}
            >
              <option value="fill">{use === "category" ? "count as no category" : "fill"}</option>
              <option value="leave-out">leave those rows out of the fit</option>
            </select>
            {step.gaps === "fill" && step.fill != null && use !== "category" && (
              <NumberInput
                aria-label={`Fill ${name} with`}
                value={step.fill}
                onChange={(fill) => onChange({ fill })}
              />
            )}
          </div>
        )}
      </div>
    </li>
  );
}

function Histogram({ counts, title }: { counts: number[]; title: string }) {
  const most = Math.max(...counts);
  // The rare rows of a long tail are the point, so each bin that has one shows.
  const bars = counts.map((count, bin) => count ? `M${bin + 0.5} 1v${-Math.max(count / most, 0.06)}` : "");
  return (
    <svg viewBox={`0 0 ${counts.length} 1`} preserveAspectRatio="none" role="img">
      <title>{title}</title>
      <path d={bars.join("")} />
    </svg>
  );
}
