import { Slots } from "../run/feature.tsx";
import { type Player, speed } from "../run/player.ts";
import type { Session } from "../run/session.ts";
import { Tex } from "../ui/index.ts";
import { cardActions } from "./slots.ts";

/** What just happened. A screen reader speaks it, except while the run plays too fast to follow. */
export function Sentence({ session, player = session.player }: { session: Session; player?: Player }) {
  const frame = session.frame.value;
  return (
    <p class="sentence" role="status" aria-busy={player.playing.value && speed.value > 1}>
      {frame?.method.sentence(frame)}
    </p>
  );
}

/** The method in three lines. The one that the step button will run is lit, and shows its formula. */
export function AlgorithmCard({ session, player }: { session: Session; player?: Player }) {
  const frame = session.frame.value;
  const lines = frame?.method.card(frame.state) ?? [];
  const next = lines.find((line) => line.phase === frame!.state.next);
  const open = next ?? lines.find((line) => line.phase === frame!.state.phase) ?? lines.at(-1);
  return (
    <section class="panel card" aria-label="Algorithm">
      <ol>
        {lines.map((line, index) => (
          <li
            key={line.phase}
            class={`phase-${line.phase}`}
            aria-current={line === next ? "step" : undefined}
          >
            <span class="card-number" aria-hidden="true">{index + 1}</span>
            <p>
              <b>{line.action}</b> {line.text}
            </p>
            <div class="card-formula" hidden={line !== open}>
              <Tex>{line.formula}</Tex>
            </div>
          </li>
        ))}
      </ol>
      <footer>
        <Sentence session={session} player={player} />
        {frame && !player && <Slots of={cardActions} session={session} />}
      </footer>
    </section>
  );
}
