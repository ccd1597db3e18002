import { render } from "preact";
import { feature as clustering } from "./clustering/index.tsx";
import { checkHealth } from "./core/api.ts";
import { feature as descent } from "./descent/index.tsx";
import { feature as exercises } from "./exercises/index.tsx";
import { feature as figures } from "./figures/index.tsx";
import { feature as kmeans } from "./kmeans/index.tsx";
import { feature as lessons } from "./lessons/index.tsx";
import { feature as mixture } from "./mixture/index.tsx";
import { feature as optima } from "./optima/index.tsx";
import { feature as pictures } from "./pictures/index.tsx";
import { features } from "./run/feature.tsx";
import { feature as segments } from "./segments/index.tsx";
import { feature as sharing } from "./sharing/index.tsx";
import { App } from "./shell/app.tsx";
import { feature as slice } from "./slice/index.tsx";
import { feature as tables } from "./tables/index.tsx";
import { guardDoubleClicks } from "./ui/index.ts";

// Tabs, buttons and menu items appear in this order.
features.push(
  clustering,
  kmeans,
  mixture,
  slice,
  segments,
  descent,
  figures,
  tables,
  pictures,
  optima,
  lessons,
  exercises,
  sharing,
);

checkHealth();
guardDoubleClicks();
render(<App />, document.getElementById("app")!);
