import { signal } from "@preact/signals";
import { type ClusterFrame, clusterFrame } from "../clustering/frame.ts";
import { perSession, type Session } from "../run/session.ts";
import { Select, Slider, Switch } from "../ui/index.ts";
import { previewOf } from "./preview.ts";
import { asMixture, type FittedForm, FORMS, switchesOn } from "./types.ts";

/** The form to go back to when the covariance is set free again. */
const lastForm = perSession(() => signal<FittedForm>("full"));

/** About how far the points reach, in clustered units. */
function reach({ state, cloud }: ClusterFrame): number {
  const spans = cloud.bounds.slice(0, cloud.dimensions).map(([low, high]) => high - low);
  const longest = Math.max(...spans);
  return state.settings.standardize || !(longest > 0) ? 4 : longest;
}

function Sigma({ session }: { session: Session }) {
  const frame = clusterFrame(session)!;
  const { variance } = asMixture(frame.state);
  const preview = previewOf(session);
  const span = reach(frame);
  return (
    <div onPointerUp={() => setTimeout(() => session.busy.value || preview.drop())}>
      <Slider
        label="σ, from sharp to soft"
        log
        min={span / 200}
        max={span / 2}
        value={variance ? Math.sqrt(variance) : span / 10}
        onInput={(sigma) => preview.show(sigma ** 2)}
        onChange={(sigma) => preview.apply({ variance: Number((sigma ** 2).toPrecision(8)) })}
      />
    </div>
  );
}

export function Settings({ session }: { session: Session }) {
  const { settings } = asMixture(session.state.value!);
  const { covariance } = settings;
  const apply = (changes: object) => previewOf(session).apply(changes);
  const on = switchesOn(settings);
  function fix(fixed: boolean) {
    if (covariance in FORMS) lastForm(session).value = covariance as FittedForm;
    return apply({ covariance: fixed ? "fixed" : lastForm(session).value, variance: null });
  }
  return (
    <>
      <div class="switches" role="group" aria-label="Three switches to k-means" data-all={on === 3}>
        <p>
          {on === 3 ? "This is k-means" : "Towards k-means"} <span>{on} of 3</span>
        </p>
        <Switch
          label="Equal weights"
          value={settings.equal_weights}
          onChange={(equal_weights) => apply({ equal_weights })}
        />
        <Switch label="Fixed covariance σ²I" value={covariance === "fixed"} onChange={fix} />
        <Switch label="Hard assignment" value={settings.hard} onChange={(hard) => apply({ hard })} />
      </div>
      {covariance === "fixed" ? <Sigma session={session} /> : (
        <Select
          label="Covariance"
          options={{ ...FORMS, ...covariance === "auto" && { auto: "Left to Solve" } }}
          value={covariance}
          onChange={(covariance) => apply({ covariance })}
        />
      )}
    </>
  );
}
