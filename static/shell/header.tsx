import { useEffect } from "preact/hooks";
import { root } from "../core/api.ts";
import { link, pageSession, visit } from "../core/router.ts";
import { useShortcuts } from "../core/shortcuts.ts";
import { theme, toggleTheme } from "../core/theme.ts";
import { Button, Menu, Slots } from "../ui/index.ts";
import { openHelp } from "./help.tsx";

const PAGES = { "/": "Clustering", "/functions": "Functions", "/lessons": "Lessons" };

/** The run that each page last showed, for its link to come back to. */
const lastRuns = new Map<string, string>();

function currentPage(): string {
  const section = `/${visit.value.path.split("/")[1]}`;
  const frame = pageSession.value?.frame.value;
  if (section === "/lessons" || !frame) return section;
  return frame.cloud ? "/" : "/functions";
}

export function Header() {
  const session = pageSession.value?.id.value ? pageSession.value : null;
  const { dark } = theme.value;
  const current = currentPage();
  if (session && current !== "/lessons") lastRuns.set(current, `/runs/${session.id.value}`);
  const title = session?.state.value?.name ?? PAGES[current as keyof typeof PAGES];
  useEffect(() => void (document.title = title ? `${title} · Descent Lab` : "Descent Lab"), [title]);
  useShortcuts([{ key: "?", label: "Help", run: openHelp }]);
  return (
    <header class="header">
      <a class="brand" {...link("/")}>
        <img src={`${root}/static/favicon.svg`} alt="" />
        <span>Descent Lab</span>
      </a>
      <nav aria-label="Pages">
        {Object.entries(PAGES).map(([path, title]) => (
          <a
            key={path}
            {...link(lastRuns.get(path) ?? path)}
            aria-current={path === current ? "page" : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      <div class="header-actions">
        <Slots name="HeaderActions" session={session} />
        {session && (
          <Menu icon="download" text="Export">
            <Slots name="ExportItems" session={session} />
          </Menu>
        )}
        <Button
          icon={dark ? "sun" : "moon"}
          label={dark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <Button icon="help" label="Help and shortcuts (?)" onClick={openHelp} />
      </div>
      <Slots name="Background" session={session} />
    </header>
  );
}
