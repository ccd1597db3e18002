/** The built-in functions, as thumbnails. */

import { extent } from "d3-array";
import { scaleLinear } from "d3-scale";
import { api } from "../core/api.ts";
import type { Schema } from "../core/types.ts";
import { line, polygon } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { useLoaded } from "../ui/index.ts";
import { bands, valueRange } from "./contours.ts";
import type { FitPreset, Grid, Preset, Preview } from "./types.ts";

const [WIDTH, HEIGHT] = [72, 42];

export const loadExamples = () => api.get<Schema["Examples"]>("/examples");

export function openPreset(session: Session, { function: formula, rule, step_size, position }: Preset) {
  return session.create({ method: "descent", function: formula, rule, step_size }, { position });
}

function outlines(grid: Grid): string[] {
  const across = scaleLinear([grid.x[0], grid.x.at(-1)!], [0, WIDTH]);
  const down = scaleLinear(
    grid.y ? [grid.y[0], grid.y.at(-1)!] : valueRange(grid),
    grid.y ? [HEIGHT, 0] : [HEIGHT - 8, 8],
  );
  if (!grid.y) return [line(grid.x.map((x, index) => [across(x), down(grid.values[0][index] ?? NaN)]))];
  return bands(grid, 5).map((band) =>
    band.map((ring) => polygon(ring.map(([x, y]) => [across(x), down(y)]))).join("")
  );
}

function Thumbnail({ preset }: { preset: Preset }) {
  const { value } = useLoaded(async (signal) => {
    const body = { function: preset.function, max_iterations: 0, resolution: 48 };
    return outlines((await api.post<Preview>("/preview", body, signal)).grid!);
  }, [preset.name]);
  return (
    <svg
      class={preset.window.y ? "preset-plane" : "preset-curve"}
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      {value?.map((data, index) => <path key={index} d={data} />)}
    </svg>
  );
}

function FitThumbnail({ preset: { points, loss } }: { preset: FitPreset }) {
  const [x, y] = [[9, WIDTH - 9], [HEIGHT - 8, 8]].map((range, axis) =>
    scaleLinear(extent(points, (point) => point[axis]) as number[], range)
  );
  return (
    <svg
      class="preset-curve"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={loss === "squares" ? "M4 35 68 6" : "M4 34C48 34 24 8 68 8"} stroke-width={1} />
      <path
        d={points.map((at) => `M${x(at[0])} ${y(at[1])}h.01`).join("")}
        stroke-width={3.4}
        stroke-linecap="round"
      />
    </svg>
  );
}

export function Presets({ session }: { session: Session }) {
  const { functions: presets = [], fits = [] } = useLoaded(loadExamples, []).value ?? {};
  const { function: formula, loss } = session.state.value!.settings;
  return (
    <div class="presets" role="group" aria-label="Built-in functions">
      {presets.map((preset) => (
        <button
          key={preset.name}
          type="button"
          title={preset.description}
          aria-pressed={preset.function === formula}
          onClick={() => openPreset(session, preset)}
        >
          <Thumbnail preset={preset} />
          <span>{preset.title}</span>
        </button>
      ))}
      {fits.map((preset) => (
        <button
          key={preset.name}
          type="button"
          title={preset.description}
          aria-pressed={preset.loss === loss}
          onClick={() => session.create({ method: "regression", loss: preset.loss, points: preset.points })}
        >
          <FitThumbnail preset={preset} />
          <span>{preset.title}</span>
        </button>
      ))}
    </div>
  );
}
