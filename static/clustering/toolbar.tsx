import { useShortcuts } from "../core/shortcuts.ts";
import { UndoButtons, ViewControls } from "../instrument/index.ts";
import { namedAxes, type Session } from "../run/session.ts";
import { Button, type IconName, Switch } from "../ui/index.ts";
import { editable, toolOf } from "./editing.ts";
import { editorOf, type Tool } from "./editor.ts";
import { clear } from "./examples.tsx";
import { clusterFrame } from "./frame.ts";

const TOOLS: { tool: Tool; icon: IconName; label: string; key: string }[] = [
  { tool: "add", icon: "point", label: "Add points", key: "A" },
  { tool: "spray", icon: "spray", label: "Spray points", key: "S" },
  { tool: "erase", icon: "eraser", label: "Erase points", key: "E" },
  { tool: "place", icon: "target", label: "Place the start by hand", key: "P" },
  { tool: "pan", icon: "move", label: "Pan and inspect", key: "V" },
];

function Tools({ session }: { session: Session }) {
  const editor = editorOf(session);
  const blocked = (tool: Tool) => tool === "place" && !!session.obstacle.value;
  function choose(tool: Tool) {
    if (blocked(tool)) return;
    session.player.pause();
    editor.tool.value = tool;
    editor.centroids.value = tool === "place" ? [] : null;
    editor.brush.value = null;
  }
  useShortcuts(TOOLS.map(({ tool, key, label }) => ({ key, label, run: () => choose(tool) })));
  return (
    <div class="tools" role="group" aria-label="Tool">
      {TOOLS.map(({ tool, icon, label, key }) => (
        <Button
          key={tool}
          icon={icon}
          label={`${label} (${key})`}
          aria-pressed={tool === toolOf(session)}
          disabled={blocked(tool)}
          onClick={() => choose(tool)}
        />
      ))}
    </div>
  );
}

function AxisPicker({ session }: { session: Session }) {
  const { columns } = session.state.value!;
  const named = namedAxes(session.axes.value, columns);
  function choose(axis: "x" | "y", index: number) {
    if (index < 0) return session.project("pca");
    const other = axis === "x" ? "y" : "x";
    const name = columns[index];
    const rest = [named?.[other], named?.[axis], ...columns].find((column) =>
      column !== undefined && column !== name
    )!;
    session.project(axis === "x" ? { x: name, y: rest } : { x: rest, y: name });
  }
  return (
    <div class="axis-picker">
      {(["x", "y"] as const).map((axis, index) => (
        <label key={axis}>
          <i aria-hidden="true">{axis}</i>
          <select
            aria-label={`${index ? "Vertical" : "Horizontal"} axis`}
            value={named ? columns.indexOf(named[axis]) : -1}
            onChange={(event) => choose(axis, +event.currentTarget.value)}
          >
            <option value={-1}>PC{index + 1}</option>
            {columns.map((name, column) => <option key={name} value={column}>{name}</option>)}
          </select>
        </label>
      ))}
    </div>
  );
}

/** The digits in groups of three, with nothing between them, so that the text is the number alone. */
const grouped = (value: number) =>
  `${value}`.split(/(?=(?:\d{3})+$)/).map((digits, i) => <span key={i}>{digits}</span>);

function inspectNext(session: Session, by: number): void {
  const { inspected } = editorOf(session);
  const x = clusterFrame(session)?.cloud?.x ?? [];
  let row = inspected.value ?? (by > 0 ? -1 : x.length);
  do row += by; while (Number.isNaN(x[row]));
  inspected.value = row in x ? row : null;
}

function EqualScales({ session }: { session: Session }) {
  const frame = clusterFrame(session);
  const { equal, lockY } = session.viewport.window.value;
  if (!frame || lockY) return null;
  return (
    <Switch
      label="Equal axis scales"
      value={equal}
      onChange={(equal) => session.viewport.fit({ ...frame.method.home(frame), equal })}
    />
  );
}

export function Toolbar({ session }: { session: Session }) {
  const state = session.state.value;

  useShortcuts([
    { key: "[", label: "Inspect the previous, next point", run: () => inspectNext(session, -1) },
    { key: "]", label: "Inspect the previous, next point", run: () => inspectNext(session, 1) },
  ]);
  return (
    <div class="toolbar">
      {!state || editable(session) ? <Tools session={session} /> : <AxisPicker session={session} />}
      <UndoButtons session={session} />
      <Button
        kind="quiet"
        icon="trash"
        label="Remove all the points"
        data-testid="clear"
        onClick={() => clear(session)}
      >
        Clear
      </Button>
      <p class="point-count">
        <b data-testid="point-count">{state && grouped(state.rows)}</b>{" "}
        {state && (state.clustered_rows < state.rows ? "rows" : state.rows === 1 ? "point" : "points")}
      </p>
      <ViewControls session={session}>
        <EqualScales session={session} />
      </ViewControls>
    </div>
  );
}
