/** Typing a function, and seeing at once how it is read. */

import { useId, useLayoutEffect, useState } from "preact/hooks";
import { api, ApiError } from "../core/api.ts";
import type { Session } from "../run/session.ts";
import { Button, report, Tex, useLoaded } from "../ui/index.ts";
import { type Preview, settingsOf } from "./types.ts";

const TYPING_MS = 120;
const CONTEXT = 14;

interface Reading {
  text: string;
  latex?: string;
  mistake?: { message: string; at: number };
}

export const equation = ({ latex, window }: Preview) => `f(${window.y ? "x, y" : "x"}) = ${latex}`;

async function read(text: string, signal?: AbortSignal): Promise<Reading> {
  try {
    return {
      text,
      latex: equation(
        await api.post("/preview", { function: text, max_iterations: 0, resolution: 0 }, signal),
      ),
    };
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 422)) throw error;
    return { text, mistake: { message: error.message, at: Number(error.body.position ?? 0) } };
  }
}

function Mistake({ text, at, message }: { text: string; at: number; message: string }) {
  const letters = [...text];
  return (
    <div class="formula-mistake" role="alert">
      <code>
        {letters.slice(Math.max(0, at - CONTEXT), at).join("")}
        <mark>{letters[at] ?? " "}</mark>
        {letters.slice(at + 1, at + CONTEXT).join("")}
      </code>
      <p>{message}</p>
    </div>
  );
}

export function FormulaInput({ session }: { session: Session }) {
  const settings = settingsOf(session.state.value!);
  const [text, setText] = useState(settings.function);
  useLayoutEffect(() => setText(settings.function), [settings.function, session.id.value]);
  const edited = text !== settings.function;
  const { value: reading } = useLoaded(
    (signal) => edited ? read(text, signal) : null,
    [text, edited],
    TYPING_MS,
  );
  const id = useId();

  async function submit(event: Event) {
    event.preventDefault();
    // A step size suits one function only.
    if (edited && (await read(text)).latex) {
      session.create({ method: "descent", ...settings, function: text, step_size: null });
    }
  }

  return (
    <form class="formula" onSubmit={(event) => submit(event).catch(report)}>
      <div class="formula-row">
        <input
          type="text"
          aria-label="Function of x, or of x and y"
          aria-describedby={id}
          aria-invalid={edited && Boolean(reading?.mistake)}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Escape" && setText(settings.function)}
        />
        {edited && <Button type="submit" kind="primary">Plot</Button>}
      </div>
      <div id={id}>
        {edited && reading?.mistake && <Mistake text={reading.text} {...reading.mistake} />}
        {edited && reading?.latex && (
          <p class="formula-typeset">
            <Tex>{reading.latex}</Tex>
          </p>
        )}
      </div>
    </form>
  );
}
