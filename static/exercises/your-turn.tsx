/** The panel in which a student takes a run's next half-step. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../core/api.ts";
import { plural } from "../core/format.ts";
import type { Schema } from "../core/types.ts";
import { Sentence } from "../instrument/index.ts";
import { SPOILERS } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { Button, Icon, report, useLoaded } from "../ui/index.ts";
import { AnswerTable } from "./answer-table.tsx";
import { answering, clickHint } from "./marks.ts";
import { answerOf, turnOf } from "./turn.ts";

interface FormProps {
  session: Session;
  question: Schema["OpenQuestion"];
  /** Takes the step, after a right answer or none. */
  onDone(right: boolean): void;
}

function AnswerForm({ session, question, onDone }: FormProps) {
  const { draft } = turnOf(session);
  const { id, step } = session.state.value!;
  const [mistakes, setMistakes] = useState<Schema["Mistake"][]>([]);
  const [checking, setChecking] = useState(false);
  const tolerance = useRef<number[]>([]);
  const [first] = question.parts;

  useLayoutEffect(() => {
    session.interaction.value = answering(session, first, (allowed) => tolerance.current = allowed);
    return () => draft.value = {};
  }, []);

  async function check(event: Event) {
    event.preventDefault();
    if (checking) return;
    setChecking(true);
    const answer = { ...answerOf(draft.value, question.parts), tolerance: tolerance.current };
    const marking = await api.post<Schema["Marking"]>(`/runs/${id}/check?step=${step}`, answer).catch(report);
    if (marking) setMistakes(marking.mistakes);
    if (marking?.correct && session.state.peek()!.step === step) await onDone(true);
    setChecking(false);
  }

  return (
    <form onSubmit={check}>
      <div class="turn-tables stack" role="group" aria-label="Your answer" tabIndex={-1}>
        <p>
          <b>{question.title}.</b> {question.prompt}
        </p>
        {question.parts.map((table) => (
          <AnswerTable
            key={table.field}
            table={table}
            draft={draft.value}
            mistakes={mistakes}
            onChange={(changed) => draft.value = changed}
          />
        ))}
        <small class="muted">{clickHint(session, first) ?? "Fractions and rounded numbers are fine."}</small>
      </div>
      <div role="alert">
        {mistakes.length > 0 && (
          <p class="turn-mistake">
            {mistakes[0].message}{" "}
            {mistakes.length > 1 && <b>{plural(mistakes.length - 1, "more is", "more are")} marked.</b>}
          </p>
        )}
      </div>
      <div class="row">
        <Button kind="primary" type="submit" icon="check">Check</Button>
        <Button kind="quiet" onClick={() => onDone(false)}>Show me</Button>
      </div>
    </form>
  );
}

export function YourTurn({ session }: { session: Session }) {
  const { id, step, next, revision } = session.state.value!;
  const panel = useRef<HTMLElement>(null);
  const [rightAt, setRightAt] = useState<number | null>(null);
  const key = `${id} ${step} ${revision}`;
  const { value, error } = useLoaded(async (signal) => {
    if (next === null || next === "init") return null;
    return { key, question: await api.get<Schema["OpenQuestion"]>(`/runs/${id}/question`, { step }, signal) };
  }, [key]);

  useLayoutEffect(() => {
    const added = SPOILERS.filter((title) => !session.hidden.peek().includes(title));
    session.hidden.value = [...session.hidden.peek(), ...added];
    session.player.pause();
    session.interaction.value = {};
    return () => {
      session.hidden.value = session.hidden.peek().filter((title) => !added.includes(title));
      session.interaction.value = null;
    };
  }, []);

  // The form that had the focus has gone, and the keyboard's user should not have to find the way back.
  useLayoutEffect(() => {
    if (document.activeElement !== document.body) return;
    panel.current!.querySelector<HTMLElement>(".turn-tables")?.focus({ preventScroll: true });
  }, [value]);

  async function takeStep(right: boolean) {
    let state = await session.step();
    if (state?.phase === "approximate" && state.next) state = await session.step();
    setRightAt(right && state ? state.step : null);
  }

  return (
    <section ref={panel} class="panel your-turn" aria-label="Your turn">
      <header>
        <h2>Your turn</h2>
        <span role="status">
          {rightAt === step && (
            <span class="chip good">
              <Icon name="check" /> Right
            </span>
          )}
        </span>
        <Button icon="close" label="Leave Your turn" onClick={() => turnOf(session).active.value = false} />
      </header>
      <Sentence session={session} />
      {error && <p class="error-text">{error}</p>}
      {value?.key === key && (
        <AnswerForm key={key} session={session} question={value.question} onDone={takeStep} />
      )}
    </section>
  );
}
