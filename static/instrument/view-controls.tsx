import type { ComponentChildren } from "preact";
import { useShortcuts } from "../core/shortcuts.ts";
import { Slots } from "../run/feature.tsx";
import { layersOf } from "../run/scene.ts";
import type { Session } from "../run/session.ts";
import { Button, Menu, Switch } from "../ui/index.ts";
import { viewOptions } from "./slots.ts";

const ZOOM = 1.5;
const PAN = 60;

/** Zoom buttons, their keys, and the View menu; children are more rows for that menu. */
export function ViewControls({ session, children }: { session: Session; children?: ComponentChildren }) {
  const { viewport, hidden } = session;
  const frame = session.frame.value;
  const titles = new Set(frame ? layersOf(frame).flatMap((layer) => layer.title ?? []) : []);
  const pans = { Left: [PAN, 0], Right: [-PAN, 0], Up: [0, PAN], Down: [0, -PAN] };

  useShortcuts([
    { key: "+", label: "Zoom in, out", run: () => viewport.zoom(ZOOM) },
    { key: "-", label: "Zoom in, out", run: () => viewport.zoom(1 / ZOOM) },
    { key: "0", label: "Show everything", run: () => session.fit() },
    ...Object.entries(pans).map(([side, [right, down]]) => ({
      key: `Shift+Arrow${side}`,
      label: "Pan",
      run: () => viewport.transform(1, right, down),
    })),
  ]);

  return (
    <div class="view-controls">
      <Button
        class="zoom"
        repeats
        icon="minus"
        label="Zoom out (−)"
        onClick={() => viewport.zoom(1 / ZOOM)}
      />
      <Button class="zoom" repeats icon="plus" label="Zoom in (+)" onClick={() => viewport.zoom(ZOOM)} />
      <Button icon="fit" label="Show everything (0)" onClick={() => session.fit()} />
      <Menu icon="layers" text="View">
        <div class="stack">
          {[...titles].map((title) => (
            <Switch
              key={title}
              label={title}
              value={!hidden.value.includes(title)}
              onChange={(on) =>
                hidden.value = on
                  ? hidden.value.filter((other) => other !== title)
                  : [...hidden.value, title]}
            />
          ))}
          {children}
          {frame && <Slots of={viewOptions} session={session} />}
        </div>
      </Menu>
    </div>
  );
}
