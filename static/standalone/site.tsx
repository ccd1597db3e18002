/** The entry of the lessons' static site. */

import { render } from "preact";
import { link } from "../core/router.ts";
import { feature as descent } from "../descent/index.tsx";
import { feature as kmeans } from "../kmeans/index.tsx";
import { feature as lessons } from "../lessons/index.tsx";
import { feature as mixture } from "../mixture/index.tsx";
import { feature as pictures } from "../pictures/index.tsx";
import { features } from "../run/feature.tsx";
import { App } from "../shell/app.tsx";
import { exportItems } from "../shell/slots.ts";
import { feature as slice } from "../slice/index.tsx";
import { guardDoubleClicks } from "../ui/index.ts";
import { replayRecording } from "./recording.ts";

const NeedsSolver = () => (
  <main class="missing">
    <h1>That needs a solver</h1>
    <p>
      This site replays the lessons’ recorded runs. To change a run or make your own, install Descent Lab and
      start it with <code>descent-lab</code>.
    </p>
    <a class="button primary" {...link("/lessons")}>All lessons</a>
  </main>
);

features.push(
  kmeans,
  mixture,
  slice,
  { fills: pictures.fills!.filter(({ slot }) => slot !== exportItems) },
  { methods: descent.methods, pages: [{ path: "/solver", Page: NeedsSolver }] },
  lessons,
);

guardDoubleClicks();
replayRecording().then(() => render(<App />, document.getElementById("app")!));
