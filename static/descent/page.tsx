import { useLayoutEffect } from "preact/hooks";
import { reachable } from "../core/api.ts";
import {
  AlgorithmCard,
  Inspector,
  type InspectorTab,
  ObjectivePanel,
  Plot,
  Transport,
  UndoButtons,
  ViewControls,
  Workbench,
} from "../instrument/index.ts";
import { usePageSession } from "../run/page-session.ts";
import { type Session, useSession } from "../run/session.ts";
import { Button, report, Section, Tex } from "../ui/index.ts";
import { DataSettings } from "./data-settings.tsx";
import { Dial } from "./dial.tsx";
import { equation, FormulaInput } from "./formula.tsx";
import { loadExamples, openPreset, Presets } from "./presets.tsx";
import { Race } from "./race.tsx";
import { Settings } from "./settings.tsx";
import { asRegression, overviewOf, started } from "./types.ts";

const TABS: InspectorTab[] = [
  { id: "race", title: "Race", Panel: Race },
  { id: "dial", title: "Slope", Panel: Dial, when: (state) => started(state)?.position.length === 2 },
];

function Toolbar({ session }: { session: Session }) {
  const overview = overviewOf(session.frame.value!);
  return (
    <div class="toolbar">
      <UndoButtons session={session} />
      <p class="descent-equation" data-testid="equation" tabIndex={0}>
        {overview.latex && <Tex>{equation(overview)}</Tex>}
      </p>
      <ViewControls session={session} />
    </div>
  );
}

export function DescentPage({ session }: { session: Session }) {
  usePageSession(session);
  return (
    <Workbench
      session={session}
      title="Functions"
      setup={
        <>
          <Section title="Function">
            <Presets session={session} />
            {asRegression(session.state.value!)
              ? <DataSettings session={session} />
              : <FormulaInput session={session} />}
          </Section>
          <Section title="Method">
            <Settings session={session} />
          </Section>
        </>
      }
      readout={
        <>
          <AlgorithmCard session={session} />
          <ObjectivePanel session={session} />
          <Inspector session={session} tabs={TABS} />
        </>
      }
    >
      <Toolbar session={session} />
      <Plot session={session} />
      <Transport player={session.player}>
        <p class="descent-hint">Drag the start</p>
        <Button
          icon="bolt"
          label="Run to the end at once"
          disabled={!session.state.value!.next || Boolean(session.obstacle.value)}
          onClick={() => session.write("converge")}
        >
          Finish
        </Button>
      </Transport>
    </Workbench>
  );
}

/** Opens on the first preset, ready to play. */
export function Opening() {
  const session = useSession();
  useLayoutEffect(() => {
    if (reachable.value && !session.id.value) {
      loadExamples().then(({ functions: [first] }) => openPreset(session, first), report);
    }
  }, [reachable.value]);
  const Page = session.frame.value?.method.Page;
  return Page ? <Page session={session} /> : <main aria-busy="true" />;
}
