/** The entry of a saved page, which replays one run. */

import { render } from "preact";
import { interaction } from "../clustering/editing.ts";
import { editorOf } from "../clustering/editor.ts";
import { clusterFrame } from "../clustering/frame.ts";
import { count, plural } from "../core/format.ts";
import { feature as descent } from "../descent/index.tsx";
import { ObjectivePanel, Plot, Sentence, Transport, ViewControls } from "../instrument/index.ts";
import { feature as kmeans } from "../kmeans/index.tsx";
import { feature as mixture } from "../mixture/index.tsx";
import { feature as pictures } from "../pictures/index.tsx";
import type { Interaction } from "../plot/gestures.ts";
import { features, methodEntry } from "../run/feature.tsx";
import { Session } from "../run/session.ts";
import { Toasts } from "../ui/index.ts";
import { type RecordedRun, replayRecording } from "./recording.ts";

features.push(kmeans, mixture, { methods: descent.methods }, pictures);

/** Points can be inspected, but nothing can be moved. */
const inspecting = (session: Session): Interaction => ({
  hover: (at) => void interaction(session).hover!(at),
  click: (at) => interaction(session).click!(at),
});

function Contents(
  { run: { states: [{ clustered_rows: rows }], sample, steps_left_out } }: { run: RecordedRun },
) {
  return (
    <p class="player-contents">
      {sample.length < rows && `A sample of ${count(sample.length)} of the `}
      {rows > 0 && (
        <>
          <b data-testid="point-count">{count(rows)}</b> {rows === 1 ? "point" : "points"}
        </>
      )}
      {sample.length < rows && " is drawn. J counts them all."}
      {steps_left_out > 0 && ` (without the first ${plural(steps_left_out, "step")})`}
    </p>
  );
}

function Player({ session, run }: { session: Session; run: RecordedRun }) {
  const { name, method, settings: { function: formula } } = session.state.value!;
  return (
    <main class="player">
      <div class="panel stage">
        <div class="toolbar">
          <h1>{name ?? (formula ? `f = ${formula}` : methodEntry(method).title)}</h1>
          <ViewControls session={session} />
        </div>
        <Plot session={session} interaction={clusterFrame(session) ? inspecting(session) : {}} quiet />
        <Transport player={session.player} />
      </div>
      <div class="readout">
        <section class="panel player-words" aria-label="This step">
          <Sentence session={session} />
          <Contents run={run} />
        </section>
        <ObjectivePanel session={session} />
      </div>
      <Toasts />
    </main>
  );
}

replayRecording().then(async ({ runs: { run } }) => {
  const session = new Session();
  editorOf(session).tool.value = "pan";
  await session.open("run");
  const app = document.getElementById("app")!;
  document.getElementById("still")!.remove();
  app.hidden = false;
  render(<Player session={session} run={run} />, app);
});
