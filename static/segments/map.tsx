/** A map of the rows, on which outliers can be picked. */

import { useState } from "preact/hooks";
import { percent, plural } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import { Button, Section } from "../ui/index.ts";
import type { Summary } from "./segmenting.tsx";

const [WIDTH, HEIGHT, MARGIN] = [320, 220, 10];
/** How near a click must be to a row. */
const REACH = 8;

type Place = [number, number];

const place = (x: number, y: number): Place => [
  MARGIN + x * (WIDTH - 2 * MARGIN),
  HEIGHT - MARGIN - y * (HEIGHT - 2 * MARGIN),
];

function placeOf({ clientX, clientY, currentTarget }: PointerEvent): Place {
  const at = new DOMPoint(clientX, clientY).matrixTransform(
    (currentTarget as SVGSVGElement).getScreenCTM()!.inverse(),
  );
  return [at.x, at.y];
}

/** The dots in a dragged box, or the one nearest to a click. */
function dotsIn(dots: Place[], [from, to]: Place[]): number[] {
  const away = (dot: Place) => Math.hypot(dot[0] - to[0], dot[1] - to[1]);
  const all = dots.map((_, index) => index);
  if (away(from) > REACH / 2) {
    return all.filter((index) => dots[index].every((at, axis) => (at - from[axis]) * (at - to[axis]) <= 0));
  }
  return all.filter((index) => away(dots[index]) < REACH).sort((a, b) => away(dots[a]) - away(dots[b])).slice(
    0,
    1,
  );
}

export function RowMap({ map, onLeaveOut }: { map: Summary["map"]; onLeaveOut(rows: number[]): unknown }) {
  const [box, setBox] = useState<Place[] | null>(null);
  const [picked, setPicked] = useState<number[]>([]);
  const dots = map.x.map((x, index) => place(x, map.y[index]));
  const path = (chosen: Place[]) => chosen.map(([x, y]) => `M${x.toFixed(1)} ${y.toFixed(1)}h0`).join("");
  const size = dots.length > 600 ? 3 : 4.5;
  const [across, up] = map.axes;

  function pick() {
    const found = box ? dotsIn(dots, box) : [];
    const unpick = found.length === 1 && picked.includes(found[0]);
    setPicked(unpick ? picked.filter((index) => index !== found[0]) : [...new Set([...picked, ...found])]);
    setBox(null);
  }

  return (
    <Section
      title="Map"
      aside={map.shown < 1 && <span class="muted">shows {percent(map.shown)} of the variation</span>}
    >
      <figure class="row-map">
        {up && <Axis axis={up} class="up" />}
        <svg
          viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
          role="img"
          aria-label="The rows, coloured by segment"
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            setBox([placeOf(event), placeOf(event)]);
          }}
          onPointerMove={(event) => box && setBox([box[0], placeOf(event)])}
          onPointerUp={pick}
          onPointerCancel={() => setBox(null)}
        >
          <path class="picked" d={path(picked.map((index) => dots[index]))} stroke-width={size + 5} />
          {map.centroids.map((_, j) => (
            <path
              key={j}
              d={path(dots.filter((_, index) => map.labels[index] === j))}
              stroke={clusterColour(j)}
              stroke-width={size}
              opacity={0.8}
            />
          ))}
          {map.centroids.map(([x, y], j) => (
            <g key={j} transform={`translate(${place(x, y)})`}>
              <circle r={8} stroke={clusterColour(j)} />
              <text>{j + 1}</text>
            </g>
          ))}
          {box && <path class="box" d={`M${box[0]}H${box[1][0]}V${box[1][1]}H${box[0][0]}z`} />}
        </svg>
        <Axis axis={across} class="across" />
      </figure>
      {picked.length
        ? (
          <div class="row fill">
            <Button onClick={() => onLeaveOut(picked.map((index) => map.rows[index]))}>
              Leave {plural(picked.length, "row")} out of the fit
            </Button>
            <Button kind="quiet" onClick={() => setPicked([])}>Clear</Button>
          </div>
        )
        : <small class="muted">Click or drag over outliers to leave them out.</small>}
    </Section>
  );
}

function Axis(
  { axis: { label, ticks }, class: side }: { axis: Summary["map"]["axes"][number]; class: string },
) {
  return (
    <div class={`map-axis ${side}`} title={label}>
      <span>{ticks[0]}</span>
      <span>{label}{!ticks.length && " →"}</span>
      <span>{ticks.at(-1)}</span>
    </div>
  );
}
