import { useEffect, useRef, useState } from "preact/hooks";
import { count, plural } from "../core/format.ts";
import { DARK, LIGHT } from "../core/theme.ts";
import { stretchOf } from "../run/history.ts";
import type { Session } from "../run/session.ts";
import { Button, Dialog, download, ProgressBar, report, Segmented, Switch } from "../ui/index.ts";
import { animate, chooseSteps, GIF_PIXELS } from "./animation.ts";
import { Figure, PNG_PIXELS } from "./figure.ts";
import { fileName } from "./names.ts";

const FORMATS = { svg: "SVG", png: "PNG", gif: "Animated GIF" };
const THEMES = { light: LIGHT, dark: DARK };
const PREVIEW_PIXELS = 1200;

export type Format = keyof typeof FORMATS;

function Preview({ figure }: { figure: Figure }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const frame = figure.session.frame.value!;
  useEffect(() => figure.paint(canvas.current!, PREVIEW_PIXELS, frame), [
    frame,
    figure.theme,
    figure.captioned,
  ]);
  return <canvas ref={canvas} class="figure-preview" role="img" aria-label="Preview" />;
}

function explain(format: Format, figure: Figure, steps: number[]): string {
  const size = (pixels: number) => `${figure.sizeAt(pixels).map(count).join(" × ")} pixels`;
  if (format === "svg") {
    return "The step on show as a vector drawing: sharp at any size, with text you can edit.";
  }
  if (format === "png") return `The step on show in ${size(PNG_PIXELS)}, enough for print.`;
  if (steps.length < 2) return "This run has not moved yet, so there is nothing to animate.";
  const all = steps.at(-1)! - steps[0] + 1;
  const shown = steps.length < all
    ? `${steps.length} of the ${count(all)} steps since the start (every early one, then fewer)`
    : `The ${plural(all, "step")} since the start`;
  return `${shown}, in ${size(GIF_PIXELS)}. On a slide it plays in a loop.`;
}

export function FigureDialog(
  { session, onClose, ...given }: { session: Session; format: Format; onClose(): void },
) {
  const [format, setFormat] = useState(given.format);
  const [paper, setPaper] = useState<keyof typeof THEMES>("light");
  const [captioned, setCaptioned] = useState(true);
  const [job, setJob] = useState<AbortController | null>(null);
  const [done, setDone] = useState(0);
  useEffect(() => () => job?.abort(), [job]);

  const frame = session.frame.value!;
  const figure = new Figure(session, THEMES[paper], captioned);
  const history = stretchOf(session.history.value, frame.state.step, "start");
  const steps = history.length ? chooseSteps(history[0].step, history.at(-1)!.step) : [];
  const unfinished = frame.state.step === session.head.value!.step && session.canStep.value;

  async function make(signal: AbortSignal): Promise<Blob> {
    return format === "gif" ? await animate(figure, steps, signal, setDone) : await figure[format](frame);
  }

  async function save() {
    const started = new AbortController();
    const name = `${fileName(frame.state)}${format === "gif" ? "" : `-step-${frame.state.step}`}.${format}`;
    setDone(0);
    setJob(started);
    await make(started.signal).then((file) => download(file, name), report);
    setJob(null);
  }

  async function finishRun() {
    const started = new AbortController();
    setDone(0);
    setJob(started);
    await session.write("converge", {}, { signal: started.signal });
    setJob(null);
  }

  // One button does both, so that the focus stays on it.
  const footer = (
    <>
      {job && <ProgressBar label="Progress" done={done || null} />}
      {!job && format === "gif" && unfinished && (
        <Button icon="play" onClick={finishRun}>Run to the end first</Button>
      )}
      <Button
        kind={job ? "plain" : "primary"}
        icon={job ? "close" : "download"}
        disabled={!job && format === "gif" && steps.length < 2}
        onClick={() => job ? job.abort() : save()}
      >
        {job ? "Cancel" : `Download ${format.toUpperCase()}`}
      </Button>
    </>
  );

  return (
    <Dialog title="Export a figure" size="medium" onClose={onClose} footer={footer}>
      <div class="figure stack">
        <div class="figure-options">
          <Segmented<Format>
            label="Format"
            options={FORMATS}
            value={format}
            onChange={setFormat}
            disabled={!!job}
          />
          <Segmented<typeof paper>
            label="Background"
            options={{ light: "Light", dark: "Dark" }}
            value={paper}
            onChange={setPaper}
            disabled={!!job}
          />
          <Switch label="Caption" value={captioned} onChange={setCaptioned} disabled={!!job} />
        </div>
        <Preview figure={figure} />
        <p class="muted" role="status">{explain(format, figure, steps)}</p>
      </div>
    </Dialog>
  );
}
