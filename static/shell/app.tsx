import { useMemo } from "preact/hooks";
import { health, PATIENCE_MS, reachable, warmingUp } from "../core/api.ts";
import { embedded, visit } from "../core/router.ts";
import { pages } from "../run/feature.tsx";
import { pageSession } from "../run/page-session.ts";
import { Dialogs, Toasts, useLoaded } from "../ui/index.ts";
import { Header } from "./header.tsx";
import { Missing, RunPage } from "./run-page.tsx";

const RUN_PAGES = ["/runs/*", "/embed/*"].map((path) => ({ path, Page: RunPage }));

let visits = 0;

function CurrentPage() {
  const { path } = visit.value;
  const key = useMemo(() => visits++, [visit.value]);
  for (const { path: pattern, Page } of [...RUN_PAGES, ...pages()]) {
    const match = new RegExp(`^${pattern.replaceAll("*", "([^/]+)")}$`).exec(path);
    if (match) return <Page key={key} params={match.slice(1)} />;
  }
  return <Missing reason="This address is not a page of Descent Lab." />;
}

function ServerStatus() {
  const waiting = warmingUp(pageSession.value?.state.value?.method ?? "kmeans");
  const waited = useLoaded(() => Promise.resolve(waiting), [waiting], PATIENCE_MS).value;
  const failure = health.value?.detail;
  const text = reachable.value
    ? failure ?? (waiting && waited && health.value!.waiting_for)
    : "The server cannot be reached. Trying again…";
  return (
    <div class="server-status" role="status">
      {text && <p class={reachable.value && !failure ? "" : "lost"}>{text}</p>}
    </div>
  );
}

export function App() {
  return (
    <>
      {!embedded && <Header />}
      <CurrentPage />
      <ServerStatus />
      <Dialogs />
      <Toasts />
    </>
  );
}
