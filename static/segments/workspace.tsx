import { useState } from "preact/hooks";
import { api, apiUrl } from "../core/api.ts";
import { plural } from "../core/format.ts";
import { link } from "../core/router.ts";
import type { State } from "../core/types.ts";
import type { Part } from "../run/method.ts";
import { usePageSession } from "../run/page-session.ts";
import type { Session } from "../run/session.ts";
import {
  Button,
  download,
  Icon,
  Menu,
  MenuItem,
  openDialog,
  ProgressBar,
  Section,
  Segmented,
  useLoaded,
} from "../ui/index.ts";
import { ApplyDialog } from "./apply.tsx";
import { ChoiceOfK } from "./choice.tsx";
import { RowMap } from "./map.tsx";
import { Profiles, TypicalRows } from "./profiles.tsx";
import { RecipeEditor } from "./recipe.tsx";
import { segmentAgain, type Summary, watchSteps } from "./segmenting.tsx";

const VIEWS = { profiles: "Profiles", typical: "Typical rows", recipe: "Recipe" };

/** A summary, and the step that it describes. */
interface Shown {
  state: State;
  summary: Summary;
}

export const Workspace: Part = ({ session }) => {
  usePageSession(session);
  const head = session.head.value!;
  const fitted = head.next === null;
  // Naming the segments changes the revision, and nothing that the summary holds.
  const { value: shown, error, loading } = useLoaded<Shown>(
    (signal) =>
      fitted
        ? api.get<Summary>(`/runs/${head.id}/segments`, { step: head.step }, signal)
          .then((summary) => ({ state: head, summary }))
        : null,
    [head.id, head.step, head.J, head.data_version],
  );
  return (
    <main class="segments" aria-busy={loading}>
      <header>
        <h1>{head.name ?? "Segments"}</h1>
        <p class="muted">{plural(head.rows, "row")} in {plural(head.settings.k, "segment")}</p>
        <Actions session={session} summary={loading ? undefined : shown?.summary} />
      </header>
      {shown && fitted
        ? <Results session={session} {...shown} stale={loading} />
        : (
          <div class="panel segments-waiting">
            {!fitted
              ? (
                <>
                  <p>This run has not converged yet.</p>
                  <Button kind="primary" onClick={() => session.write("converge")}>Finish it</Button>
                </>
              )
              : error
              ? <p class="error-text" role="alert">{error}</p>
              : <ProgressBar label="Describing the segments" done={null} />}
          </div>
        )}
    </main>
  );
};

function Actions({ session, summary }: { session: Session; summary?: Summary }) {
  const state = session.head.value!;
  const saves = (path: string, query = {}) => ({
    // A name that was just typed may still be on its way.
    disabled: session.busy.value,
    onClick: () => download(apiUrl(`/runs/${state.id}/${path}`, query)),
  });
  const apply = () => openDialog((close) => <ApplyDialog state={state} summary={summary!} onClose={close} />);
  return (
    <div class="row">
      <a class="button quiet" {...link("/segments")}>New table</a>
      <Button icon="play" onClick={() => watchSteps(session)}>Watch step by step</Button>
      <Button icon="upload" disabled={!summary} onClick={apply}>Apply to another table</Button>
      <Menu kind="primary" icon="download" text="Report" disabled={!summary}>
        <MenuItem icon="file" hint="HTML" {...saves("report")}>To read and print</MenuItem>
        <MenuItem icon="grid" hint="xlsx" {...saves("report", { format: "xlsx" })}>
          Profiles and labelled rows
        </MenuItem>
        <MenuItem icon="table" {...saves("export", { bom: true, count_from: 1, dialect: "source" })}>
          Your table with its segments
        </MenuItem>
      </Menu>
    </div>
  );
}

function Results({ session, state, summary, stale }: Shown & { session: Session; stale: boolean }) {
  const [view, setView] = useState<keyof typeof VIEWS>("profiles");
  const again = (changes: object) => segmentAgain(state, summary, changes);
  const names = summary.segments.map((_, at) => stale ? "" : session.head.value!.names[at] ?? "");
  const rename = (at: number, name: string) =>
    session.write("names", (now) => ({ names: names.map((_, j) => j === at ? name : now.names[j] ?? "") }));
  const leaveOut = (rows: number[]) =>
    again({ recipe: { ...state.recipe, left_out: [...state.recipe!.left_out ?? [], ...rows] } });
  return (
    <>
      <section class={`panel segments-main ${stale ? "stale" : ""}`} aria-label="The segments">
        <div class="segments-verdict">
          <p role="status">
            <span class={`chip ${summary.distinct ? "good" : ""}`}>
              {summary.distinct ? "Distinct groups" : "Cuts"}
            </span>{" "}
            {summary.verdict}
          </p>
          <Segmented label="View" options={VIEWS} value={view} onChange={(next) => setView(next)} />
        </div>
        {view === "profiles" && <Profiles summary={summary} names={names} onRename={rename} />}
        {view === "typical" && <TypicalRows summary={summary} names={names} />}
        <RecipeEditor
          key={state.data_version}
          hidden={view !== "recipe"}
          state={state}
          summary={summary}
          onApply={again}
        />
      </section>
      <aside class="panel segments-side" aria-label="Evidence" tabIndex={0}>
        <ChoiceOfK session={session} summary={summary} />
        <RowMap key={`${state.id} ${state.step}`} map={summary.map} onLeaveOut={leaveOut} />
        {summary.caveats.length > 0 && (
          <Section title="Keep in mind">
            {summary.caveats.map(({ message }) => (
              <p key={message} class="segments-caveat">
                <Icon name="info" />
                {message}
              </p>
            ))}
          </Section>
        )}
      </aside>
    </>
  );
}
