import { health, root } from "../core/api.ts";
import { address } from "../core/router.ts";
import { activeShortcuts } from "../core/shortcuts.ts";
import { Dialog, openDialog } from "../ui/index.ts";

const ARROWS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };

/** "Shift+ArrowLeft" and "Shift+ArrowUp" are shown as Shift ← ↑. */
const caps = (keys: string[]) =>
  [...new Set(keys.flatMap((key) => key.split(/\+(?=.)/)))].map((key) =>
    ARROWS[key as keyof typeof ARROWS] ?? key
  );

export function openHelp(): void {
  const all = activeShortcuts().filter(({ key }) => key !== "?");
  // The keys that a lecturer needs lead the list.
  const playback = Math.max(0, all.findIndex(({ key }) => key === "Space"));
  const lines = Map.groupBy([...all.slice(playback), ...all.slice(0, playback)], ({ label }) => label);
  openDialog((close) => (
    <Dialog title="Keys and gestures" size="medium" onClose={close}>
      <div class="stack">
        <p>
          Every method here does two things in turn: it builds a simple stand-in for the objective, then moves
          to the stand-in's lowest point. Drag the plot to pan, scroll or pinch to zoom, and drag along the
          chart to go back in time.
        </p>
        <dl class="shortcuts">
          {[...lines].map(([label, shortcuts]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{caps(shortcuts.map(({ key }) => key)).map((cap) => <kbd key={cap}>{cap}</kbd>)}</dd>
            </div>
          ))}
        </dl>
        <p class="muted">
          Descent Lab {health.value?.version} · <a href={address("/docs")}>REST API</a> ·{" "}
          <a href={`${root}/static/third-party-licences.txt`}>Licences</a>
        </p>
      </div>
    </Dialog>
  ));
}
