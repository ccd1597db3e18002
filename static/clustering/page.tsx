import {
  AlgorithmCard,
  Inspector,
  Notes,
  ObjectivePanel,
  Plot,
  Transport,
  Workbench,
} from "../instrument/index.ts";
import { Slots } from "../run/feature.tsx";
import { usePageSession } from "../run/page-session.ts";
import type { Session } from "../run/session.ts";
import { interaction } from "./editing.ts";
import { DataSection } from "./examples.tsx";
import { MethodSection } from "./settings.tsx";
import { inspectorTabs, runActions } from "./slots.ts";
import { Toolbar } from "./toolbar.tsx";

export function ClusteringPage({ session }: { session: Session }) {
  usePageSession(session);
  return (
    <Workbench
      session={session}
      title="Clustering"
      setup={
        <>
          <DataSection session={session} />
          <MethodSection session={session} />
        </>
      }
      readout={
        <>
          <AlgorithmCard session={session} />
          <Notes session={session} />
          <ObjectivePanel session={session} />
          <Inspector session={session} tabs={inspectorTabs.items} />
        </>
      }
    >
      <Toolbar session={session} />
      <Plot session={session} interaction={session.id.value ? undefined : interaction(session)} />
      <Transport player={session.player}>
        {session.id.value && <Slots of={runActions} session={session} />}
      </Transport>
    </Workbench>
  );
}
