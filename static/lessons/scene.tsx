/** One scene: read, predict, run, and read what happened. */

import type { ComponentChildren } from "preact";
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { reducedMotion } from "../core/theme.ts";
import { TurnButton, YourTurn } from "../exercises/index.tsx";
import { turnOf } from "../exercises/turn.ts";
import { usePageSession } from "../run/page-session.ts";
import { Button, Icon } from "../ui/index.ts";
import type { LessonScene } from "./library.ts";
import { ScenePlayback } from "./playback.ts";
import { Maths, Prose, spoken } from "./prose.tsx";
import { Stage } from "./stage.tsx";

interface Asked {
  scene: LessonScene;
  chosen: number | null;
  settled: boolean;
  onChoose(choice: number): void;
}

function Prediction({ scene, chosen, settled, onChoose }: Asked) {
  const group = useId();
  const markOf = (index: number) =>
    !settled ? "" : index === scene.answer ? "right" : index === chosen ? "wrong" : "";
  return (
    <fieldset class="prediction" disabled={settled}>
      <legend>
        <b class="eyebrow">Predict</b>
        <Maths>{scene.question}</Maths>
      </legend>
      {scene.choices.map((choice, index) => (
        <label key={choice} class={markOf(index)}>
          <input
            type="radio"
            name={group}
            aria-label={spoken(choice)}
            checked={index === chosen}
            onChange={() => onChoose(index)}
          />
          <span>
            <Maths>{choice}</Maths>
          </span>
          {markOf(index) && <Icon name={index === scene.answer ? "check" : "close"} />}
          {markOf(index) === "right" && <span class="visually-hidden">(This is what happened.)</span>}
        </label>
      ))}
    </fieldset>
  );
}

const verdict = (chosen: number | null, answer: number) =>
  chosen === null
    ? "What happened"
    : chosen === answer
    ? "You were right"
    : "Not quite. Here is what happened";

interface Props {
  scene: LessonScene;
  heading: ComponentChildren;
  footer: ComponentChildren;
  onFinish(): void;
}

export function SceneView({ scene, heading, footer, onFinish }: Props) {
  const playback = useMemo(() => new ScenePlayback(scene), []);
  const [chosen, setChosen] = useState<number | null>(null);
  const page = useRef<HTMLElement>(null);
  const outcome = useRef<HTMLHeadingElement>(null);
  const { player, finished: { value: finished } } = playback;
  const behavior = reducedMotion.value ? "instant" : "smooth";
  usePageSession(playback.sessions[0], { address: false });
  useLayoutEffect(() => playback.begin(), []);

  useEffect(() => {
    if (!finished) return;
    onFinish();
    // The choices are locked and their button is gone. Focus that is anywhere else stays there.
    if (document.activeElement?.matches("body, .lesson-before *")) {
      outcome.current!.focus({ preventScroll: true });
    }
    const text = page.current!.querySelector<HTMLElement>(".lesson-text")!;
    const { offsetTop: question } = text.querySelector<HTMLElement>(".prediction")!;
    text.scrollTo({ top: question - 8, behavior });
  }, [finished]);

  /** On a narrow screen the plots are below the words. */
  function watch(action: Promise<unknown>) {
    page.current!.querySelector(".stage")!.scrollIntoView({ block: "nearest", behavior });
    return action;
  }

  const run = () => watch(playback.play());
  const look = (step: number) => watch(playback.look(step));
  const [first] = playback.sessions;
  const taking = turnOf(first).active.value;
  const playing = player.playing.value && !playback.strayed.value;
  return (
    <main ref={page} class="lesson">
      <div class="panel lesson-page">
        {heading}
        <div class="lesson-text" role="region" aria-label="Lesson text" tabIndex={0}>
          <section class="lesson-before">
            <h2>{scene.title}</h2>
            <Prose html={scene.introduction} look={look} />
            <Prediction scene={scene} chosen={chosen} settled={finished} onChoose={setChosen} />
            {!finished && (
              <div class="row">
                <Button
                  kind={playing ? "plain" : "primary"}
                  icon={playing ? "step" : "play"}
                  onClick={playing ? () => look(Infinity) : run}
                >
                  {playing ? "Skip to the end" : "Run it"}
                </Button>
                {scene.turn && first.state.value
                  ? !taking && <TurnButton session={first} />
                  : <span class="muted">or take it one half-step at a time.</span>}
              </div>
            )}
            {taking && !finished && <YourTurn session={first} />}
          </section>
          {finished && (
            <section
              class="lesson-after"
              data-verdict={chosen === null ? "none" : chosen === scene.answer ? "right" : "wrong"}
            >
              <h3 ref={outcome} tabIndex={-1}>{verdict(chosen, scene.answer)}</h3>
              {playback.strayed.value && (
                <p class="lesson-aside">
                  You have changed the run on show. This text is about the lesson’s own.
                </p>
              )}
              <Prose html={scene.explanation} look={look} />
            </section>
          )}
          <p class="visually-hidden" role="status">
            {finished && `The run has ended. The answer: ${spoken(scene.choices[scene.answer])}`}
          </p>
        </div>
        {footer}
      </div>
      <Stage playback={playback} />
    </main>
  );
}
