import { api, PATIENCE_MS } from "../core/api.ts";
import type { Feature } from "../run/feature.tsx";
import { stretchOf } from "../run/history.ts";
import { namedAxes, type Session } from "../run/session.ts";
import { exportItems } from "../shell/slots.ts";
import { download, MenuHeading, MenuItem, openDialog, report, toast } from "../ui/index.ts";
import type { Format } from "./dialog.tsx";
import { fileName } from "./names.ts";

function openFigure(session: Session, format: Format): void {
  session.player.pause();
  import("./dialog.tsx").then(
    ({ FigureDialog }) =>
      openDialog((close) => <FigureDialog session={session} format={format} onClose={close} />),
    report,
  );
}

/** Where the descent on show ends, so that looking back does not cut an export short. */
const lastStep = ({ history, state }: Session) =>
  stretchOf(history.value, state.value!.step, "edit").at(-1)?.step;

function saveSteps(session: Session, format: "csv" | "latex"): void {
  const state = session.state.value!;
  const name = `${fileName(state)}-steps.${format === "csv" ? "csv" : "tex"}`;
  api.bytes(`/runs/${state.id}/worked`, { format, step: lastStep(session), bom: format === "csv" })
    .then((bytes) => download(new Blob([bytes]), name), report);
}

function savePage(session: Session): void {
  const state = session.state.value!;
  const axes = namedAxes(session.axes.value, state.columns);
  const saved = api.bytes(`/runs/${state.id}/page`, { step: lastStep(session), ...axes });
  const slow = setTimeout(
    () => toast("Recording the steps. The page will download when that is done."),
    PATIENCE_MS,
  );
  saved.then((bytes) => download(new Blob([bytes]), `${fileName(state)}.html`), report)
    .finally(() => clearTimeout(slow));
}

function ExportItems({ session }: { session: Session }) {
  const unstarted = session.state.value!.next === "init";
  return (
    <>
      <MenuHeading>For slides and handouts</MenuHeading>
      <MenuItem icon="image" hint="SVG or PNG" onClick={() => openFigure(session, "svg")}>
        Picture…
      </MenuItem>
      <MenuItem icon="film" hint="GIF" onClick={() => openFigure(session, "gif")}>Animation…</MenuItem>
      <MenuItem icon="play" hint="plays without a server" onClick={() => savePage(session)}>
        Web page
      </MenuItem>
      <MenuItem icon="table" hint="CSV" disabled={unstarted} onClick={() => saveSteps(session, "csv")}>
        Table of the steps
      </MenuItem>
      <MenuItem icon="book" hint="LaTeX" disabled={unstarted} onClick={() => saveSteps(session, "latex")}>
        Table of the steps
      </MenuItem>
    </>
  );
}

export const feature: Feature = { fills: [exportItems.with(ExportItems)] };
