import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { replaying } from "../core/api.ts";
import { useShortcuts } from "../core/shortcuts.ts";
import { type Player, speed, SPEEDS } from "../run/player.ts";
import type { Session } from "../run/session.ts";
import { Button } from "../ui/index.ts";

/** What the step button would do now. */
function nextAction(session: Session): string {
  const frame = session.frame.value;
  if (!frame) return "Step";
  const { step, next } = frame.state;
  const phase = session.history.value.find((entry) => entry.step === step + 1)?.phase ?? next;
  if (phase === null) return "Done";
  if (replaying() && !session.canStep.value) return "End";
  return frame.method.card(frame.state).find((line) => line.phase === phase)?.action ?? "Step";
}

function changeSpeed(by: number): void {
  speed.value = SPEEDS[SPEEDS.indexOf(speed.value) + by] ?? speed.value;
}

/** Drives `session.player`, or a `new Player([first, second])`. Children go at its right end. */
export function Transport({ player, children }: { player: Player; children?: ComponentChildren }) {
  const bar = useRef<HTMLDivElement>(null);
  const { leader } = player;
  const state = leader.state.value;
  const playing = player.playing.value;
  const atStart = !state?.step;

  useShortcuts([
    { key: "Space", label: "Play or pause", run: () => player.toggle() },
    { key: "ArrowRight", label: "Step", run: () => player.step() },
    { key: "ArrowLeft", label: "Back", run: () => player.back() },
    { key: "Home", label: "To the start", run: () => player.reset() },
    { key: "End", label: "To the newest step", run: () => player.seek(Infinity) },
    { key: "<", label: "Slower, faster", run: () => changeSpeed(-1) },
    { key: ">", label: "Slower, faster", run: () => changeSpeed(1) },
  ], bar);

  // Step and play stay pressable while an edit is on its way, and take their turn after it.
  const stuck = !player.canStep && !leader.busy.value;
  return (
    <div ref={bar} class="transport" role="group" aria-label="Playback">
      <div class="transport-buttons">
        <Button
          icon="reset"
          label="Back to the start (Home)"
          disabled={atStart}
          onClick={() => player.reset()}
        />
        <Button repeats icon="back" label="Back (←)" disabled={atStart} onClick={() => player.back()} />
        <Button
          kind="primary"
          class="play"
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause (Space)" : "Play (Space)"}
          data-testid="play"
          onClick={() => player.toggle()}
        />
        <Button
          class={`step ${stuck ? "spent" : ""}`}
          repeats
          icon="step"
          label="Take the next half-step (→)"
          data-testid="step"
          onClick={() => player.step()}
        >
          {nextAction(leader)}
        </Button>
      </div>
      <p class="counter">
        <span>Iteration</span> <b>{state?.iteration ?? 0}</b>
      </p>
      <select
        class="speed"
        aria-label="Speed"
        title="Speed"
        value={speed.value}
        onChange={(event) => speed.value = +event.currentTarget.value}
      >
        {SPEEDS.map((times) => <option key={times} value={times}>{times}×</option>)}
      </select>
      <div class="transport-actions">{children}</div>
    </div>
  );
}
