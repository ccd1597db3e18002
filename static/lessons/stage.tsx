/** A scene's live half: each run's plot and chart, and one transport bar for them all. */

import { inspectorTabs } from "../clustering/slots.ts";
import { address } from "../core/router.ts";
import { Dial } from "../descent/dial.tsx";
import { AlgorithmCard, ObjectivePanel, Plot, Sentence, Transport } from "../instrument/index.ts";
import type { Part } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { Button, Icon } from "../ui/index.ts";
import type { LessonScene } from "./library.ts";
import type { ScenePlayback } from "./playback.ts";
import { Maths, spoken } from "./prose.tsx";
import { Tangent } from "./tangent.tsx";

type Panel = NonNullable<LessonScene["panel"]>;

/** One of the workbench's own inspector tabs. */
const tab = (id: string): Part<{ wide: boolean }> => (props) => {
  const { Panel } = inspectorTabs.items.find((tab) => tab.id === id)!;
  return <Panel {...props} />;
};

const PANELS: Record<Panel, { title: string; Panel: Part<{ wide: boolean }> }> = {
  variance: { title: "Where the variance is", Panel: tab("variance") },
  slice: { title: "Along the next update", Panel: tab("slice") },
  dial: { title: "The slope in each direction", Panel: Dial },
  tangent: { title: "The same step, on the graph of f′", Panel: Tangent },
};

function CloserLook({ session, panel }: { session: Session; panel: Panel }) {
  const { title, Panel } = PANELS[panel];
  return (
    <section class="panel closer-look" aria-label={title} tabIndex={0}>
      <h2>{title}</h2>
      {session.frame.value && <Panel session={session} wide={false} />}
    </section>
  );
}

interface RunProps {
  session: Session;
  playback: ScenePlayback;
  name: string;
  narrated: boolean;
}

function Run({ session, playback, name, narrated }: RunProps) {
  const state = session.state.value;
  return (
    <div class="lesson-run" role="group" aria-label={spoken(name)}>
      <div class="toolbar">
        <p class="run-name">
          <Maths>{name}</Maths>
        </p>
        {state && (
          <a
            class="button quiet"
            href={address(`/runs/${state.id}?step=${state.step}`)}
            title="Open this run with all its settings"
          >
            <Icon name="expand" />
            <span>Experiment</span>
          </a>
        )}
      </div>
      <Plot session={session} quiet={playback.isScripted(session)} />
      {narrated && <Sentence session={session} player={playback.player} />}
    </div>
  );
}

export function Stage({ playback }: { playback: ScenePlayback }) {
  const { sessions, player, scene: { panel, names }, strayed, reached } = playback;
  const [first] = sessions;
  const card = sessions.length === 1 && !panel;
  return (
    <div class="lesson-live" data-runs={sessions.length}>
      <div class="panel stage">
        <div class="lesson-runs">
          {sessions.map((session, index) => (
            <Run
              key={index}
              session={session}
              playback={playback}
              name={names[index]}
              narrated={!card}
            />
          ))}
        </div>
        <Transport player={player}>
          {strayed.value && (
            <Button kind="primary" onClick={() => playback.open()}>Back to the lesson’s run</Button>
          )}
          <Button icon="fit" label="Show everything" onClick={() => playback.fit()} />
        </Transport>
      </div>
      <div class="lesson-readout">
        {sessions.map((session, index) => (
          <ObjectivePanel
            key={index}
            session={session}
            title={`Objective: ${spoken(names[index])}`}
            onScrub={(step) => player.seek(step)}
            until={playback.isScripted(session) ? reached.value : undefined}
          >
            {sessions.length > 1 && (
              <small class="run-name">
                <Maths>{names[index]}</Maths>
              </small>
            )}
          </ObjectivePanel>
        ))}
        {panel && <CloserLook session={first} panel={panel} />}
        {card && <AlgorithmCard session={first} player={player} />}
      </div>
    </div>
  );
}
