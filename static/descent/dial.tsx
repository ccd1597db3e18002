/** The slope along any direction is ‖g‖ cos θ, so the steepest way down is at 180° from the gradient. */

import { range } from "d3-array";
import { useLayoutEffect } from "preact/hooks";
import { number } from "../core/format.ts";
import { theme } from "../core/theme.ts";
import { line } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { Slider, Tex } from "../ui/index.ts";
import { live } from "./live.ts";
import { dialColour, reportOnShow } from "./paths.ts";
import { finite } from "./types.ts";

const FIRST_ANGLE = 120;
const RADIUS = 52;
const WAVE = { left: 92, width: 150, height: 44 };

const radians = (degrees: number) => degrees * Math.PI / 180;
const onWave = (
  degrees: number,
) => [WAVE.left + WAVE.width * degrees / 360, -WAVE.height * Math.cos(radians(degrees))];

function Hand({ angle, colour }: { angle: number; colour: string }) {
  return (
    <path
      class="dial-hand"
      style={{ color: colour }}
      transform={`rotate(${-angle})`}
      d={`M0 0H${RADIUS - 2}m-7 -4 7 4-7 4`}
    />
  );
}

export function Dial({ session }: { session: Session }) {
  const { angle } = live(session);
  useLayoutEffect(() => {
    angle.value = FIRST_ANGLE;
    return () => angle.value = null;
  }, [session]);

  const gradient = reportOnShow({ session, frame: session.frame.value!, live: true })?.gradient ?? [null];
  const [gx, gy] = finite(gradient) ? gradient : [NaN, NaN];
  const [steepness, uphill] = [Math.hypot(gx, gy), Math.atan2(gy, gx) * 180 / Math.PI || 0];
  const turn = angle.value ?? FIRST_ANGLE;
  const slope = steepness * Number(Math.cos(radians(turn)).toFixed(12));
  const colour = dialColour(theme.value);
  const setTurn = (degrees: number) => angle.value = degrees;

  function point(event: PointerEvent) {
    if (!event.buttons) return;
    const face = event.currentTarget as SVGCircleElement;
    face.setPointerCapture(event.pointerId);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      face.getScreenCTM()!.inverse(),
    );
    setTurn(5 * Math.round((Math.atan2(-y, x) * 180 / Math.PI - uphill + 720) % 360 / 5));
  }

  const [markX, markY] = onWave(turn);
  return (
    <div class="dial">
      <svg viewBox="-68 -68 326 136" role="img" aria-label="A dial of directions, and the slope along each">
        <g transform={`rotate(${-uphill})`}>
          <path class="dial-downhill" d={`M0 ${RADIUS}A${RADIUS} ${RADIUS} 0 0 1 0 ${-RADIUS}Z`} />
        </g>
        <text
          x={(RADIUS + 9) * Math.cos(radians(uphill))}
          y={-(RADIUS + 9) * Math.sin(radians(uphill))}
          dy="0.3em"
        >
          g
        </text>
        <Hand angle={uphill} colour={theme.value.ink} />
        <Hand angle={uphill + turn} colour={colour} />
        <circle class="dial-face" r={RADIUS} onPointerDown={point} onPointerMove={point} />

        <path class="dial-downhill" d={line(range(90, 271, 5).map(onWave))} />
        <path class="dial-axis" d={`M${WAVE.left} 0h${WAVE.width}`} />
        <path class="dial-wave" d={line(range(0, 361, 5).map(onWave))} />
        <text x={onWave(0)[0]} y={-WAVE.height - 8}>0°</text>
        <text x={onWave(360)[0]} y={-WAVE.height - 8}>360°</text>
        <text x={onWave(180)[0]} y={WAVE.height + 17}>steepest descent: 180°</text>
        <path class="dial-hand" style={{ color: colour }} d={`M${markX} 0V${markY}`} />
        <circle cx={markX} cy={markY} r={4} fill={colour} />
      </svg>
      <Slider
        label="Angle θ from the gradient, in degrees"
        min={0}
        max={360}
        step={5}
        value={turn}
        onInput={setTurn}
        onChange={setTurn}
      />
      <p>
        Slope = <Tex>{String.raw`\|g\| \cos\theta`}</Tex> = {number(steepness, 3)} × cos {turn}° ={" "}
        <b data-testid="slope">{number(slope, 3)}</b>
      </p>
    </div>
  );
}
