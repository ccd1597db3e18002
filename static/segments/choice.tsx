/** The chart behind the choice of k. Each k is a button. */

import { api } from "../core/api.ts";
import { number, percent, plural } from "../core/format.ts";
import { MAX_K, type State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { Button, Section, Stepper } from "../ui/index.ts";
import { segment, showSegments, type Summary, withProgress } from "./segmenting.tsx";

type Tried = NonNullable<Summary["choice"]>["tried"];

const isApart = ({ k, groups }: Tried[number]) => k > 1 && groups === k;

/** A bar's height from 0 to 1, and its figure. */
function bars(tried: Tried): { title: string; heights: number[]; figures: string[] } {
  if (tried.some(({ bic }) => bic !== null)) {
    const bics = tried.flatMap(({ bic }) => bic ?? []);
    const [best, worst] = [Math.min(...bics), Math.max(...bics)];
    return {
      title: "fit by BIC",
      heights: tried.map(({ bic }) => (worst - (bic ?? worst)) / (worst - best || 1)),
      figures: tried.map(() => ""),
    };
  }
  const heights = tried.map(({ J }) => 1 - (J ?? 0) / (tried[0].J || 1));
  return {
    title: "% explained",
    heights,
    figures: heights.map((h) => `${Math.round(100 * h)}`),
  };
}

export function ChoiceOfK({ session, summary: { choice } }: { session: Session; summary: Summary }) {
  const { id, names, dataset, method, name, recipe, settings: { k, weight } } = session.head.value!;
  const solve = (wanted: number) =>
    wanted !== k && withProgress(
      `Finding ${wanted} segments`,
      (task) =>
        task.run(async (stream) => {
          if (!names.some(Boolean)) return await session.write("solve", { k: wanted }, stream);
          // Another k drops the names, so it gets a run of its own, and going back finds them again.
          const copy = await api.post<State>(`/runs/${id}/fork`, {});
          await api.stream<State>(`/runs/${copy.id}/solve`, { k: wanted }, stream);
          showSegments(copy.id);
        }),
    );
  if (!choice) {
    return (
      <Section title="How many segments">
        <Stepper label="Segments" min={1} max={MAX_K} value={k} onChange={solve} />
        <Button onClick={() => segment({ dataset, method, name, recipe, weight })}>Choose for me</Button>
      </Section>
    );
  }
  const { title, heights, figures } = bars(choice.tried);
  return (
    <Section title="How many segments" aside={<span class="muted">{title}</span>}>
      <div class="k-chart">
        {choice.tried.map((each, at) => (
          <button
            key={each.k}
            type="button"
            class={isApart(each) ? "apart" : ""}
            aria-pressed={each.k === k}
            title={[
              `Silhouette: ${number(each.silhouette, 2)}`,
              `Groups with clear gaps between them: ${each.groups}`,
              `Smallest segment: ${percent(each.smallest)}`,
              ...each.bic === null ? [] : [`BIC: ${number(each.bic)}`],
            ].join("\n")}
            onClick={() => solve(each.k)}
          >
            <small aria-hidden="true">{figures[at]}</small>
            <i style={{ "--share": Math.max(0, heights[at]) }} />
            <b aria-hidden="true">{each.k}{each.k === choice.k && "★"}</b>
            <span class="visually-hidden">
              {plural(each.k, "segment")}
              {each.k === choice.k && ", suggested"}
            </span>
          </button>
        ))}
      </div>
      <small class="muted">
        ★ suggested{choice.tried.some(isApart) && "; green has clear gaps between all"}
      </small>
    </Section>
  );
}
