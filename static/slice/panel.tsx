import { api } from "../core/api.ts";
import type { State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { useLoaded } from "../ui/index.ts";
import { type Slice, SliceChart } from "./chart.tsx";

/** A slice costs dozens of passes over the data, which must not hold up the next step of a large run. */
const settleMs = (rows: number) => rows > 20_000 ? 500 : 0;

/** The assign whose surrogate is in force: an update keeps the one that it has just gone down. */
function assignStep({ phase, step, status }: State): number | null {
  if (status === "converged") return null;
  return phase === "assign" ? step : phase === "update" ? step - 1 : null;
}

/** The true objective and its surrogate, along the line on which the update moves the parameters. */
export function SlicePanel({ session, wide }: { session: Session; wide: boolean }) {
  const { state, before, method } = session.frame.value!;
  const step = assignStep(state);
  const assigned = step === state.step ? state : before;
  const { value, error, loading } = useLoaded(
    async (signal) =>
      step === null
        ? null
        : { step, slice: await api.get<Slice>(`/runs/${state.id}/slice`, { step }, signal) },
    [state.id, step, assigned?.J],
    settleMs(state.rows),
  );
  const assign = method.card(state)[1].action;
  if (step === null) {
    return (
      <p class="empty">
        {state.status === "converged"
          ? "The run sits at the bottom of its own surrogate, so there is no line left to slice along. Step back to see one."
          : `Press ${assign} to build a surrogate. This view then slices it along the line of the next move.`}
      </p>
    );
  }
  if (!value) return <p class={`empty ${error ? "error-text" : ""}`}>{error ?? "Slicing…"}</p>;
  const frozen = method.frozen?.(state) ?? "labels";
  return (
    <figure class={`slice ${loading && settleMs(state.rows) ? "stale" : ""}`}>
      <SliceChart
        key={value.step}
        slice={value.slice}
        moved={state.step > value.step}
      />
      <figcaption class={wide ? "" : "visually-hidden"}>
        With the {frozen}{" "}
        frozen, J is a simple surrogate that touches the true objective here and lies above it elsewhere. So
        going down the surrogate lowers the true objective at least as much.
      </figcaption>
    </figure>
  );
}
