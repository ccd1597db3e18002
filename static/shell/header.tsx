import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { root } from "../core/api.ts";
import { link, visit } from "../core/router.ts";
import { useShortcuts } from "../core/shortcuts.ts";
import { theme, toggleTheme } from "../core/theme.ts";
import { methodEntry, pages, Slots } from "../run/feature.tsx";
import { pageSession } from "../run/page-session.ts";
import { Button, Menu } from "../ui/index.ts";
import { openHelp } from "./help.tsx";
import { exportItems, headerItems, workspaceOf } from "./slots.ts";

/** The run that each page last showed, for its link to come back to. */
const lastRuns = new Map<string, string>();
const deleted = signal<string[]>([]);

/** For a run that is deleted, so that no link comes back to it. */
export const forgetRun = (id: string) => void (deleted.value = [...deleted.value, id]);

function addressOf(page: string): string {
  const id = lastRuns.get(page);
  return id && !deleted.value.includes(id) ? `/runs/${id}` : page;
}

function currentPage(): string {
  const section = `/${visit.value.path.split("/")[1]}`;
  const frame = pageSession.value?.frame.value;
  if (section === "/lessons" || !frame) return section;
  return (workspaceOf(pageSession.value!) ?? methodEntry(frame.state.method)).page;
}

export function Header() {
  const session = pageSession.value?.id.value ? pageSession.value : null;
  const { dark } = theme.value;
  const current = currentPage();
  if (session && current !== "/lessons") lastRuns.set(current, session.id.value!);
  const listed = pages().filter((page) => page.title);
  const title = session?.state.value?.name ?? listed.find(({ path }) => path === current)?.title;
  useEffect(() => void (document.title = title ? `${title} · Descent Lab` : "Descent Lab"), [title]);
  useShortcuts([{ key: "?", label: "Help", run: openHelp }]);
  return (
    <header class="header">
      <a class="brand" {...link("/")}>
        <img src={`${root}/static/favicon.svg`} alt="" />
        <span>Descent Lab</span>
      </a>
      <nav aria-label="Pages">
        {listed.map(({ path, title }) => (
          <a
            key={path}
            {...link(addressOf(path))}
            aria-current={path === current ? "page" : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      <div class="header-actions">
        <Slots of={headerItems} session={session} />
        {session && exportItems.items.length > 0 && (
          <Menu icon="download" text="Export">
            <Slots of={exportItems} session={session} />
          </Menu>
        )}
        <Button
          icon={dark ? "sun" : "moon"}
          label={dark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <Button icon="help" label="Help and shortcuts (?)" onClick={openHelp} />
      </div>
    </header>
  );
}
