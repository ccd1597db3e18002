/** One seeded exercise, opened as a run of the student's own. */

import { api } from "../core/api.ts";
import type { Schema } from "../core/types.ts";
import { useSession } from "../run/session.ts";
import { Missing } from "../shell/run-page.tsx";
import { useLoaded } from "../ui/index.ts";
import { turnOf } from "./turn.ts";

export function Practice({ params: [kind, seed] }: { params: string[] }) {
  const session = useSession();
  const { error } = useLoaded(async () => {
    const { exercises: [{ title, run, init }] } = await api.get<Schema["Exercises"]>("/exercises", {
      kind,
      seed,
    });
    turnOf(session).active.value = true;
    await session.create({ ...run, name: `${title}, exercise ${seed}` }, init);
  }, []);
  const Page = session.frame.value?.method.Page;
  if (Page) return <Page session={session} />;
  return error ? <Missing reason={error} /> : <main aria-busy="true" />;
}
