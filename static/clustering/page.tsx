import { features } from "../core/registry.ts";
import { usePageSession } from "../core/router.ts";
import type { Session } from "../core/session.ts";
import {
  AlgorithmCard,
  Inspector,
  Notes,
  ObjectivePanel,
  Plot,
  Transport,
  Workbench,
} from "../instrument/index.ts";
import { Slots } from "../ui/index.ts";
import { interaction } from "./editing.ts";
import { DataSection } from "./examples.tsx";
import { MethodSection } from "./settings.tsx";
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
          <Inspector
            session={session}
            tabs={features.flatMap((feature) => feature.tabs ?? [])}
          />
        </>
      }
    >
      <Toolbar session={session} />
      <Plot session={session} interaction={session.id.value ? undefined : interaction(session)} />
      <Transport player={session.player}>
        {session.id.value && <Slots name="RunActions" session={session} />}
      </Transport>
    </Workbench>
  );
}
