/** Typing a function, and seeing at once how it is read. */

import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, ApiError } from "../core/api.ts";
import type { Session } from "../run/session.ts";
import { Button, report, Tex, useLoaded } from "../ui/index.ts";
import type { State } from "../core/types.ts";
import { live } from "./live.ts";
import { loadExamples } from "./presets.tsx";
import { type Preview, ruleOf, started } from "./types.ts";

const TYPING_MS = 120;
const CONTEXT = 14;

interface Reading {
  text: string;
  latex?: string;
  mistake?: { message: string; at: number };
}

export const equation = ({ latex, symbols }: Preview) => `f(${symbols.join(", ")}) = ${latex}`;

const peek = (formula: string, position?: number[], signal?: AbortSignal) =>
  api.post<Preview>("/preview", { function: formula, position, max_iterations: 0, resolution: 0 }, signal);

/** The start and step size that the user chose, rather than a preset or the server, where they still apply. */
async function carriedOver(state: State, formula: string) {
  const [before, start] = [`${state.settings.function}`, started(state)?.start_position];
  const [usual, after, { functions }] = await Promise.all([peek(before), peek(formula), loadExamples()]);
  const { step_size } = ruleOf(state);
  const chosen = start?.length === after.variables.length && `${start}` !== `${usual.path.positions[0]}`;
  const presets = functions.some((preset) => preset.function === before && preset.step_size === step_size);
  return {
    position: chosen && (await peek(formula, start)).start ? start : undefined,
    step_size: presets ? null : step_size,
  };
}

async function read(text: string, signal?: AbortSignal): Promise<Reading> {
  try {
    return { text, latex: equation(await peek(text, undefined, signal)) };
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
  const formula = `${session.state.value!.settings.function ?? ""}`;
  const [typed, setTyped] = useState<string | null>(null);
  const text = typed ?? formula;
  const plotting = useRef<string | null>(null);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    // The run may arrive while its formula is already being corrected.
    if (document.activeElement !== field.current || typed === formula) setTyped(null);
  }, [formula, session.id.value]);
  const edited = text !== formula;
  const { value: reading } = useLoaded(
    (signal) => edited ? read(text, signal) : null,
    [text, edited],
    TYPING_MS,
  );
  const id = useId();

  async function plot() {
    if (!(await read(text)).latex) return;
    // A start or step size that was typed just now may still be on its way.
    await live(session).committed;
    const state = session.state.peek()!;
    const { position, step_size } = await carriedOver(state, text);
    await session.create({ method: "descent", ...ruleOf(state), function: text, step_size }, { position });
  }

  function submit(event: Event) {
    event.preventDefault();
    if (!edited || plotting.current === text) return;
    plotting.current = text;
    plot().catch(report).finally(() => plotting.current = null);
  }

  return (
    <form class="formula" onSubmit={submit}>
      <div class="formula-row">
        <input
          type="text"
          aria-label="Function of x, or of any one or two variables"
          aria-describedby={id}
          aria-invalid={edited && Boolean(reading?.mistake)}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          ref={field}
          value={text}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Escape" && setTyped(null)}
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
