import { signal } from "@preact/signals";
import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { api } from "../core/api.ts";
import { storage } from "../core/storage.ts";
import type { Schema } from "../core/types.ts";
import { Slots } from "../run/feature.tsx";
import type { Session } from "../run/session.ts";
import { Button, openDialog, Section, Slider, useLoaded } from "../ui/index.ts";
import { editorOf } from "./editor.ts";
import { dataSources } from "./slots.ts";
import { TypeDialog } from "./type-dialog.tsx";

const SIZES = [10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];

/** A start that takes its time, so that the first press of play has something to show. */
const OPENING = { example: "blobs", k: 4, n: 300, seed: 240 };

/** The example that was chosen last, and the data that it made. It outlasts a reload. */
const chosen = signal<{ name: string; dataset: string; n: number } | null>(
  JSON.parse(storage?.getItem("example") ?? "null"),
);
chosen.subscribe((example) => storage?.setItem("example", JSON.stringify(example)));

/** New data keeps the method. */
const methodOf = (session: Session) => ({ method: session.state.value?.method ?? "kmeans" });

async function show(session: Session, settings: { example: string; k: number; n?: number; seed?: number }) {
  const state = await session.create({ ...methodOf(session), ...settings });
  if (state) {
    chosen.value = {
      name: settings.example,
      dataset: state.dataset!,
      n: settings.n ?? chosen.value?.n ?? OPENING.n,
    };
  }
}

export const openFirstExample = (session: Session) => show(session, OPENING);

/** Starts an empty run, leaving the old one for Undo to come back to. */
export async function clear(session: Session): Promise<void> {
  const editor = editorOf(session);
  if (editor.tool.value !== "spray") editor.tool.value = "add";
  editor.clearing = true;
  await session.create({ ...methodOf(session), k: session.state.value?.settings.k, points: [] }, false);
  editor.clearing = false;
}

function Thumbnail({ points }: { points: number[][] }) {
  const [x, y] = [[5, 43], [35, 5]].map((range, axis) =>
    scaleLinear(extent(points, (point) => point[axis]) as [number, number], range)
  );
  return (
    <svg viewBox="0 0 48 40" aria-hidden="true">
      <path d={points.map((point) => `M${x(point[0]).toFixed(1)} ${y(point[1]).toFixed(1)}h.01`).join("")} />
    </svg>
  );
}

export function DataSection({ session }: { session: Session }) {
  const state = session.state.value;
  const examples = useLoaded(() => api.get<Schema["Examples"]>("/examples"), []).value?.datasets ?? [];
  const n = chosen.value?.n ?? OPENING.n;
  const current = examples.find(({ name }) =>
    name === chosen.value?.name && state?.dataset === chosen.value.dataset
  );
  return (
    <Section title="Data">
      <div class="thumbnails">
        {examples.map((example) => (
          <button
            key={example.name}
            type="button"
            title={`${example.title}. ${example.description}`}
            aria-pressed={example === current}
            onClick={() =>
              show(session, { example: example.name, k: example.k, n: example.resizable ? n : undefined })}
          >
            <Thumbnail points={example.thumbnail} />
            {example.title.split(" ").at(-1)}
          </button>
        ))}
      </div>
      {!current && state?.name && <p class="data-name" title={state.name}>{state.name}</p>}
      {current?.credit && <p class="credit">{current.credit}</p>}
      {current?.resizable && (
        <Slider
          label="Points"
          whole
          stops={SIZES}
          min={1}
          max={SIZES.at(-1)!}
          value={n}
          onChange={(n) => show(session, { example: current.name, k: Math.min(state!.settings.k, n), n })}
        />
      )}
      <div class="row fill">
        {state && <Slots of={dataSources} session={session} />}
        <Button
          icon="keyboard"
          label="Type exact points and centroids"
          onClick={() => openDialog((close) => <TypeDialog session={session} onClose={close} />)}
        >
          Type
        </Button>
      </div>
    </Section>
  );
}
