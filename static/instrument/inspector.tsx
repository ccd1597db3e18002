import { useState } from "preact/hooks";
import type { State } from "../core/types.ts";
import type { Part } from "../run/method.ts";
import type { Session } from "../run/session.ts";
import { Button, Dialog, Tabs } from "../ui/index.ts";

export interface InspectorTab {
  /** What code and lessons call it. */
  id: string;
  title: string;
  when?(state: State): boolean;
  /** `wide` is true when the user has enlarged the tab into a dialog. */
  Panel: Part<{ wide: boolean }>;
}

/** Closer looks at the step on show, one at a time. Each can be enlarged. */
export function Inspector({ session, tabs }: { session: Session; tabs: InspectorTab[] }) {
  const [chosen, setChosen] = useState("");
  const [wide, setWide] = useState(false);
  const state = session.state.value;
  const offered = state ? tabs.filter((tab) => tab.when?.(state) ?? true) : [];
  const tab = offered.find(({ title }) => title === chosen) ?? offered[0];
  return (
    <section class="panel inspector" aria-label="Details">
      {tab && (
        <Tabs
          label="Details"
          titles={offered.map(({ title }) => title)}
          value={tab.title}
          onChange={setChosen}
          aside={<Button icon="expand" label={`Enlarge ${tab.title}`} onClick={() => setWide(true)} />}
        >
          {!wide && <tab.Panel session={session} wide={false} />}
        </Tabs>
      )}
      {tab && wide && (
        <Dialog title={tab.title} size="large" onClose={() => setWide(false)}>
          <div class="inspector-wide" tabIndex={0}>
            <tab.Panel session={session} wide />
          </div>
        </Dialog>
      )}
    </section>
  );
}
