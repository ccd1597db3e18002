import { signal } from "@preact/signals";
import { dataSources } from "../clustering/slots.ts";
import { visit } from "../core/router.ts";
import type { Feature } from "../run/feature.tsx";
import type { Part } from "../run/method.ts";
import { pageSession } from "../run/page-session.ts";
import { perSession, type Session } from "../run/session.ts";
import { queryReaders, workspaces } from "../shell/slots.ts";
import { tableUses } from "../tables/slots.ts";
import { Button, lazy } from "../ui/index.ts";
import { segment, showSegments } from "./segmenting.tsx";
import { Welcome } from "./welcome.tsx";

const PAGE = "/segments";

/** An address that names a step asks for the step-by-step view. */
const watching = perSession(() => signal(false));

const suits = (session: Session) => Boolean(session.head.value?.recipe) && !watching(session).value;

const BackToSegments: Part = ({ session }) =>
  session.head.value?.recipe && (
    <Button icon="table" onClick={() => showSegments(session.id.value!)}>Back to the segments</Button>
  );

export const feature: Feature = {
  pages: [{ path: PAGE, title: "Segments", Page: Welcome }],
  fills: [
    workspaces.with({
      page: PAGE,
      suits,
      Page: lazy(async () => (await import("./workspace.tsx")).Workspace),
    }),
    queryReaders.with((session, query) => watching(session).value = query.has("step")),
    dataSources.with(BackToSegments),
    tableUses.with({
      label: "Find segments",
      expected: () => visit.value.path === PAGE || (pageSession.value !== null && suits(pageSession.value)),
      open: segment,
    }),
  ],
};
