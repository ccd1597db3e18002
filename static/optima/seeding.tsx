/** k-means++ pick by pick, with each point shaded by its chance in the next draw. */

import { scaleLinear } from "d3-scale";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Cloud, homeOf } from "../clustering/cloud.ts";
import { clustered } from "../clustering/frame.ts";
import { dotStyle, drawCentroid } from "../clustering/layers.ts";
import { api } from "../core/api.ts";
import { count, number } from "../core/format.ts";
import { useShortcuts } from "../core/shortcuts.ts";
import { reducedMotion, type Theme, theme } from "../core/theme.ts";
import type { Schema, State } from "../core/types.ts";
import { packRgb, type Painter } from "../plot/painter.ts";
import type { View } from "../plot/view.ts";
import { randomSeed } from "../run/session.ts";
import { Button, Dialog, useLoaded } from "../ui/index.ts";
import type { DialogProps } from "./actions.tsx";
import { Sketch } from "./sketch.tsx";

type Picks = Schema["Seeding"];

/** The picture after `made` picks. */
interface Moment {
  picks: Picks;
  made: number;
  chances: Float32Array;
  highest: number;
}

const NEWEST_RING = 18;
const SHADES = 64;
const RAMPS = {
  light: [[196, 203, 217], [240, 170, 60], [214, 64, 43], [110, 14, 66]],
  dark: [[66, 76, 98], [160, 70, 110], [244, 132, 60], [255, 236, 150]],
};

const rampOf = ({ dark }: Theme) => dark ? RAMPS.dark : RAMPS.light;

/** All the picks take about a quarter of a minute at most. */
const beatMs = (k: number) => Math.max(120, Math.min(1500, 15_000 / k));

async function loadMoment({ id, step }: State, picks: Picks, made: number, signal: AbortSignal) {
  const query = { step, picked: picks.rows.slice(0, made).join(), format: "binary" };
  const chances = new Float32Array(await api.bytes(`/runs/${id}/seeding/chances`, query, signal));
  return { picks, made, chances, highest: chances.reduce((most, chance) => Math.max(most, chance), 0) };
}

function shaded({ chances, highest, made }: Moment, colours: Theme): Uint32Array {
  const ramp = rampOf(colours);
  const shade = scaleLinear<number[]>([...ramp.keys()].map((stop) => stop / (ramp.length - 1)), ramp);
  const table = Uint32Array.from({ length: SHADES + 1 }, (_, level) => {
    const [red, green, blue] = shade(level / SHADES);
    return packRgb(red, green, blue);
  });
  const levels = (made ? SHADES : SHADES / 3) / (highest || 1);
  const packed = new Uint32Array(chances.length);
  for (let row = 0; row < packed.length; row++) packed[row] = table[Math.round(chances[row] * levels)];
  return packed;
}

function draw(painter: Painter, view: View, colours: Theme, cloud: Cloud, moment: Moment): void {
  const { picks: { rows }, made } = moment;
  const { radius } = dotStyle(cloud, view);
  painter.dots({ x: cloud.x, y: cloud.y, view, colours: shaded(moment, colours), radius, opacity: 0.9 });
  rows.slice(0, made).forEach((row, j) => {
    const [x, y] = [view.x(cloud.x[row]), view.y(cloud.y[row])];
    if (j === made - 1) painter.circle(x, y, NEWEST_RING, { stroke: colours.accent, width: 2.5 });
    drawCentroid(painter, colours, [x, y], j, rows.length);
  });
}

function sentence({ made, picks }: Moment, points: number): string {
  if (!made) return `The first centroid can be any point: each has a chance of 1 in ${count(points)}.`;
  if (made === picks.rows.length) {
    return "All the centroids are placed. Far points were favoured each time, so they are well spread out.";
  }
  return "A point's chance now goes with its squared distance to the nearest centroid. " +
    "A few points are drawn by these chances, and the one that lowers J most is picked.";
}

function Legend({ highest }: Moment) {
  const stops = rampOf(theme.value).map((colour) => `rgb(${colour})`);
  return (
    <p class="chance-legend">
      Chance of being drawn: 0
      <i style={{ background: `linear-gradient(to right, ${stops})` }} />
      {number(100 * highest, 2)}%
    </p>
  );
}

export function Seeding({ session, close }: DialogProps) {
  const { state, cloud } = useMemo(() => clustered(session.frame.peek())!, []);
  const home = useMemo(() => homeOf(cloud, { ...state, centroids: null }), []);
  const { k } = state.settings;
  const body = useRef<HTMLDivElement>(null);
  const [seed, setSeed] = useState(state.settings.seed);
  const [made, setMade] = useState(0);
  const [playing, setPlaying] = useState(!reducedMotion.peek());
  const picks = useLoaded(
    (signal) => api.get<Picks>(`/runs/${state.id}/seeding`, { seed, step: state.step }, signal),
    [seed],
  );
  const { value: moment, error } = useLoaded<Moment>(
    (signal) => picks.value && loadMoment(state, picks.value, made, signal),
    [picks.value, made],
  );

  useEffect(() => {
    if (!playing || moment?.made !== made) return;
    if (made === k) return setPlaying(false);
    const timer = setTimeout(() => setMade(made + 1), beatMs(k));
    return () => clearTimeout(timer);
  }, [playing, moment]);

  function go(to: number, play = false) {
    setMade(Math.max(0, Math.min(k, to)));
    setPlaying(play);
  }
  const toggle = () => go(made === k ? 0 : made, !playing);
  function drawAgain() {
    setSeed(randomSeed());
    go(0, true);
  }
  function start() {
    close();
    session.start.value = "kmeans++";
    session.write("init", { start: "kmeans++", seed });
  }
  useShortcuts([
    { key: "Space", label: "Play or pause", run: toggle },
    { key: "ArrowRight", label: "Step", run: () => go(made + 1) },
    { key: "ArrowLeft", label: "Back", run: () => go(made - 1) },
  ], body);

  const footer = (
    <>
      <div class="seeding-controls">
        <Button repeats icon="back" label="Back (←)" disabled={!made} onClick={() => go(made - 1)} />
        <Button
          kind="primary"
          class="round"
          icon={playing ? "pause" : "play"}
          label={playing ? "Pause" : "Play"}
          onClick={toggle}
        />
        <Button
          repeats
          icon="step"
          label="Next pick (→)"
          disabled={made === k}
          onClick={() => go(made + 1)}
        />
        <p data-testid="picks">
          <b>{moment?.made ?? 0}</b> of {k} picked
        </p>
      </div>
      <Button repeats icon="dice" onClick={drawAgain}>Draw again</Button>
      <Button kind="primary" onClick={start}>Start from these</Button>
    </>
  );
  return (
    <Dialog title="How k-means++ picks its start" size="large" onClose={close} footer={footer}>
      <div ref={body} class="seeding">
        <p aria-live="polite">{picks.error ?? error ?? (moment && sentence(moment, state.clustered_rows))}</p>
        <div
          class="seeding-picture"
          role="img"
          aria-label="The points, shaded by their chance of being drawn"
        >
          {moment && <Sketch home={home} keys={[moment]} draw={(...on) => draw(...on, cloud, moment)} />}
          {moment && moment.made > 0 && <Legend {...moment} />}
        </div>
      </div>
    </Dialog>
  );
}
