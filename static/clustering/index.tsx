import { useLayoutEffect } from "preact/hooks";
import { reachable } from "../core/api.ts";
import type { Feature } from "../run/feature.tsx";
import { useSession } from "../run/session.ts";
import { openFirstExample } from "./examples.tsx";
import { ClusteringPage } from "./page.tsx";

function Opening() {
  const session = useSession();
  useLayoutEffect(() => {
    if (reachable.value && !session.id.value) openFirstExample(session);
  }, [reachable.value]);
  const Page = session.frame.value?.method.Page ?? ClusteringPage;
  return <Page session={session} />;
}

export const feature: Feature = { pages: [{ path: "/", title: "Clustering", Page: Opening }] };
