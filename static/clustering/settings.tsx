import { useShortcuts } from "../core/shortcuts.ts";
import { MAX_K } from "../core/types.ts";
import { methods, Slots } from "../run/feature.tsx";
import type { Session } from "../run/session.ts";
import { Button, Fold, Section, Segmented, Select, Stepper } from "../ui/index.ts";
import { advancedRows, settingRows } from "./slots.ts";

export function MethodSection({ session }: { session: Session }) {
  const frame = session.frame.value;
  const restart = () => session.obstacle.value || session.restart();
  useShortcuts([{ key: "N", label: "New start", run: restart }]);
  if (!frame) return null;

  const { state, method: { starts = {}, Settings, Advanced } } = frame;
  const start = session.start.value && session.start.value in starts
    ? session.start.value
    : Object.keys(starts)[0];
  const offered = methods().filter((method) => method.page === "/").map(({ name, title }) => [name, title]);
  return (
    <Section title="Method">
      <Segmented
        label="Method"
        options={Object.fromEntries(offered)}
        value={state.method}
        onChange={(method) => session.configure({ method })}
      />
      <Stepper
        label="Clusters, k"
        min={1}
        max={MAX_K}
        value={state.settings.k}
        onChange={(k) => session.configure({ k })}
      />
      <div class="stack tight">
        <Select
          label="Start"
          options={starts}
          value={start}
          onChange={(name) => {
            session.start.value = name;
            restart();
          }}
        />
        <Button
          repeats
          icon="dice"
          label="Start again from other centroids (N)"
          disabled={!!session.obstacle.value}
          onClick={restart}
        >
          New start
        </Button>
      </div>
      {Settings && <Settings session={session} />}
      <Slots of={settingRows} session={session} />
      <Fold title="Advanced">
        {Advanced && <Advanced session={session} />}
        <Slots of={advancedRows} session={session} />
      </Fold>
    </Section>
  );
}
