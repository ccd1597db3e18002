import { useShortcuts } from "../core/shortcuts.ts";
import { MAX_K } from "../core/types.ts";
import { methods, Slots } from "../run/feature.tsx";
import { stretchOf } from "../run/history.ts";
import type { Session } from "../run/session.ts";
import { Button, Fold, Section, Segmented, Select, Stepper } from "../ui/index.ts";
import { advancedRows, settingRows } from "./slots.ts";

/** Starts that the menu names while they are on show, but does not offer. */
const OTHER_STARTS: Record<string, string> = { given: "Your own", search: "Found by Solve" };

export function MethodSection({ session }: { session: Session }) {
  const frame = session.frame.value;
  const restart = (start?: string) => session.obstacle.value || session.restart(start);
  useShortcuts([{ key: "N", label: "New start", run: () => restart() }]);
  if (!frame) return null;

  const { state, method: { starts = {}, Settings, Advanced } } = frame;
  const used = stretchOf(session.history.value, state.step, "start")[0]?.start;
  const other = state.next !== "init" && OTHER_STARTS[used as string];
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
          options={other ? { other, ...starts } : starts}
          value={other ? "other" : session.startAmong(Object.keys(starts))}
          onChange={(name) => {
            session.start.value = name;
            return restart(name);
          }}
        />
        <Button
          repeats
          icon="dice"
          label="Start again from other centroids (N)"
          disabled={!!session.obstacle.value}
          onClick={() => restart()}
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
