import { api, isGone, reachable, root } from "../core/api.ts";
import { number } from "../core/format.ts";
import { embedded, link } from "../core/router.ts";
import type { State } from "../core/types.ts";
import { Plot, Sentence, Transport } from "../instrument/index.ts";
import { type Session, useSession } from "../run/session.ts";
import { Icon, useLoaded } from "../ui/index.ts";
import { queryReaders, workspaceOf } from "./slots.ts";

export function Missing({ reason }: { reason: string }) {
  return (
    <main class="missing">
      <h1>Nothing to show here</h1>
      <p>{reason}</p>
      {!embedded && <a class="button primary" {...link("/")}>Start a new run</a>}
    </main>
  );
}

/** Only the plot and the transport bar, for slides and course pages. */
function Embed({ session }: { session: Session }) {
  const { state, method } = session.frame.value!;
  return (
    <main class="stage embed">
      <h1 class="visually-hidden">{state.name ?? "Descent Lab"}</h1>
      <Plot session={session} interaction={{}} />
      <div class="visually-hidden">
        <Sentence session={session} />
      </div>
      <Transport player={session.player}>
        <p class="embed-objective">
          <i>{method.symbol}</i> = <b>{state.J === null ? "?" : number(state.J)}</b>
        </p>
        <a
          class="button quiet icon-only"
          href={`${root}/runs/${session.id.value}${location.search}`}
          target="_blank"
          title="Open in Descent Lab"
          aria-label="Open in Descent Lab"
        >
          <Icon name="expand" />
        </a>
      </Transport>
    </main>
  );
}

const find = (id: string) =>
  api.get<State>(`/runs/${id}`).catch((error) => {
    if (!isGone(error)) throw error;
    throw new Error("This link has been revoked, or its run has been deleted.");
  });

/** Opens a run in the page that its method asks for, at `?step=` if given. */
export function RunPage({ params: [id] }: { params: string[] }) {
  const session = useSession();
  const { error } = useLoaded(async () => {
    if (session.id.value) return;
    const query = new URLSearchParams(location.search);
    const step = parseInt(query.get("step") ?? "");
    for (const read of queryReaders.items) read(session, query);
    await session.open(await find(id), { step: step >= 0 ? step : undefined });
  }, []);
  const frame = session.frame.value;
  if (!frame) return error && reachable.value ? <Missing reason={error} /> : <main aria-busy="true" />;
  const Page = embedded ? Embed : (workspaceOf(session) ?? frame.method).Page;
  return <Page session={session} />;
}
