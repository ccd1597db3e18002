/** The original beside the picture that the step on show makes of it. */

import { useLayoutEffect, useMemo } from "preact/hooks";
import { type ClusterFrame, clusterFrame } from "../clustering/frame.ts";
import { loadLabels } from "../clustering/rows.ts";
import { count, number, plural } from "../core/format.ts";
import type { State } from "../core/types.ts";
import { unpack } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { useLoaded } from "../ui/index.ts";
import { Canvas } from "./canvas.tsx";
import { brightness, colourOf, compression, loadOriginal, original, usePicture } from "./palette.ts";

/** A larger picture is repainted at every second or third pixel, since it is shown far smaller. */
const MOST_PAINTED = 500_000;
const OPAQUE = 0xff000000;

function repaint([height, width]: number[], labels: Int16Array, centroids: number[][]): ImageData {
  const stride = Math.ceil(Math.sqrt(labels.length / MOST_PAINTED));
  const image = new ImageData(Math.ceil(width / stride), Math.ceil(height / stride));
  const pixels = new Uint32Array(image.data.buffer);
  const palette = Uint32Array.from([0, ...centroids.map((centroid) => colourOf(centroid) | OPAQUE)]);
  let at = 0;
  for (let down = 0; down < height; down += stride) {
    for (let across = 0; across < width; across += stride) {
      pixels[at++] = palette[labels[down * width + across] + 1];
    }
  }
  return image;
}

/** A mixture's frame has blended colours and no labels, so those are fetched. */
function useRepainted(state: State, size: number[], labels: Int16Array | null): ImageData | null {
  const assigned = state.phase === "assign" || state.phase === "update";
  const { value: fetched } = useLoaded((signal) => {
    if (labels || !assigned) return null;
    return loadLabels(state, signal).then((loaded) => repaint(size, loaded, state.centroids!));
  }, [state]);
  const own = useMemo(() => labels && repaint(size, labels, state.centroids!), [labels, state.centroids]);
  return assigned ? own ?? fetched : null;
}

export function Pair({ session }: { session: Session }) {
  const frame = clusterFrame(session);
  const picture = usePicture(frame?.state ?? null);
  return frame && picture && <Pictures session={session} frame={frame} picture={picture} />;
}

interface Props {
  session: Session;
  frame: ClusterFrame;
  picture: NonNullable<ReturnType<typeof usePicture>>;
}

function Pictures({ session, frame: { state, labels }, picture: { size, notes } }: Props) {
  const { value: loaded, error } = useLoaded((signal) => loadOriginal(state, size, signal), [
    state.data_version,
  ]);
  useLayoutEffect(() => void (original(session).value = loaded), [loaded]);
  const repainted = useRepainted(state, size, labels);
  const { k } = state.settings;
  const { bits, factor } = compression(state.rows, k);
  return (
    <div class="picture-pair">
      <figure>
        {loaded?.version === state.data_version
          ? <Canvas label="The original" image={loaded.image} />
          : <p>{error}</p>}
        <figcaption>{count(size[1])} × {count(size[0])} pixels, 24 bits each</figcaption>
      </figure>
      <figure>
        {repainted
          ? <Canvas label="The repainted picture" image={repainted} />
          : <p>The next assign paints each pixel in its centroid’s colour.</p>}
        <figcaption title="The palette itself is counted too">
          {plural(k, "colour")}, {plural(bits, "bit")} each: {number(factor, 3)} times smaller
        </figcaption>
      </figure>
      <div class="palette" role="img" aria-label={`The palette of ${plural(k, "colour")}`}>
        {[...state.centroids?.entries() ?? []].sort(([, a], [, b]) => brightness(a) - brightness(b)).map((
          [j, centroid],
        ) => (
          <i
            key={j}
            title={`${j + 1}: ${unpack(colourOf(centroid))}`}
            style={{ background: unpack(colourOf(centroid)) }}
          />
        ))}
      </div>
      {notes.map(({ code, message }) => <small key={code}>{message}</small>)}
    </div>
  );
}
