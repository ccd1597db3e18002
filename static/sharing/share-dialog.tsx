import { captionColumn } from "../clustering/layers.ts";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, health, root } from "../core/api.ts";
import { plural } from "../core/format.ts";
import { isClustered, type Schema, type State } from "../core/types.ts";
import type { Session } from "../run/session.ts";
import { colourBy } from "../tables/colour-by.ts";
import { useDataset } from "../tables/dataset.ts";
import { Button, copy, Dialog, Icon, report, toast } from "../ui/index.ts";
import { describe, thumbnail } from "./describe.ts";
import { type Link, links, recentRuns } from "./kept.ts";
import { writeLook } from "./look.ts";
import { LinkRow, revoke } from "./rows.tsx";

const LOOPBACK = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

async function makeLink(session: Session, colour: string | null, caption: string | null): Promise<Link> {
  const frame = session.frame.value!;
  const { state } = frame;
  const query = `${await writeLook(session, colour)}`;
  const body = { step: state.step, columns: [colour, caption].filter((name) => name !== null) };
  const shared = await api.post<Schema["Shared"]>(`/runs/${state.id}/share`, body);
  const url = `${location.origin}${root}/runs/${shared.id}${query && `?${query}`}`;
  const link = {
    ...describe(state, recentRuns.find(state.id)?.example),
    ...shared,
    url,
    run: state.id,
    thumbnail: thumbnail(session, frame),
  };
  if (!links.put(link)) {
    toast("This browser stores nothing, so the link can be revoked only until you leave the page.", {
      error: true,
    });
  }
  return link;
}

function embedCode({ id, url }: Link): string {
  const frame = document.createElement("iframe");
  frame.src = url.replace(`/runs/${id}`, `/embed/${id}`);
  Object.assign(frame, { title: "Descent Lab", width: "800", height: "560" });
  return frame.outerHTML;
}

interface Held {
  state: State;
  /** The names of all the table's columns. */
  names: string[];
  /** The column that colours the points. */
  colour: string | null;
  /** The column whose names stand beside the points. */
  caption: string | null;
}

function Contents({ state, names, colour, caption }: Held) {
  const used = state.recipe?.columns?.filter(({ use }) => isClustered(use));
  const held = [...used?.map(({ name }) => name) ?? state.columns, state.settings.weight, colour, caption];
  const columns = [...new Set(held.filter((name) => name != null))];
  const leftOut = names.filter((name) => !columns.includes(name)).length;
  return (
    <section class="share-contents stack" aria-label="What the link holds">
      <p>
        Anyone with the link can read {state.dataset
          ? <b>{plural(state.rows, "row")} of {plural(columns.length, "column")}:</b>
          : <b>the formula:</b>}
      </p>
      <ul class="share-columns" tabIndex={0} aria-label={state.dataset ? "Columns" : "Formula"}>
        {(state.dataset ? columns : [`${state.settings.function}`]).map((name) => (
          <li key={name} class="chip">
            {name}
            {name === colour && <span class="muted">&nbsp;(colours)</span>}
            {name === caption && <span class="muted">&nbsp;(names)</span>}
          </li>
        ))}
      </ul>
      <p>
        It also holds the settings{state.name && <>, the name “{state.name}”</>} and the steps{" "}
        {state.dataset && "since the points last changed, "}up to the one on show.{" "}
        {leftOut > 0 && <b>{plural(leftOut, "other column")} {leftOut === 1 ? "stays" : "stay"} private.</b>}
      </p>
    </section>
  );
}

/** It is the address that decides: behind a proxy, a server on loopback serves everyone. */
function Reach() {
  if (!LOOPBACK.test(location.hostname)) return null;
  return (
    <p class="share-reach">
      <Icon name="warning" />
      <span>
        <b>The link works on this machine only.</b> To reach others, {health.value?.loopback !== false && (
          <>
            start Descent Lab with <code>--host 0.0.0.0</code> and{" "}
          </>
        )}
        open this page by its network address, or send a saved run (Export).
      </span>
    </p>
  );
}

function Copyable(
  { label, hint, text, first }: { label: string; hint: string; text: string; first?: boolean },
) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (first && input.current!.focus()), []);
  return (
    <div class="copyable">
      <p>
        <label for={id}>{label}</label> <small class="muted">{hint}</small>
      </p>
      <input
        ref={input}
        id={id}
        readOnly
        value={text}
        onFocus={(event) => event.currentTarget.setSelectionRange(0, text.length, "backward")}
      />
      <Button
        icon="copy"
        kind={first ? "primary" : "plain"}
        aria-label={`Copy ${label.toLowerCase()}`}
        onClick={() => copy(text, `${label} copied.`)}
      >
        Copy
      </Button>
    </div>
  );
}

export function ShareDialog({ session, onClose }: { session: Session; onClose(): void }) {
  // Once made, a link describes the step that it froze, wherever the run goes meanwhile.
  const [made, setMade] = useState<{ id: string; state: State } | null>(null);
  const [busy, setBusy] = useState(false);
  const link = links.entries.value.find(({ id }) => id === made?.id);
  const state = link ? made!.state : session.state.value!;
  const dataset = useDataset(state);
  const known = dataset !== null || !state.dataset;
  const names = dataset?.columns.map(({ name }) => name) ?? [];
  const colour = names.find((name) => name === colourBy(session).value) ?? null;
  const caption = captionColumn(session);
  const earlier = links.entries.value.filter((other) => other.run === state.id && other !== link);

  async function create() {
    setBusy(true);
    await makeLink(session, colour, caption).then(({ id }) => setMade({ id, state }), report);
    setBusy(false);
  }

  const footer = link
    ? (
      <>
        <small class="footnote">You can also revoke it later, under Recent.</small>
        <Button kind="danger" onClick={() => revoke(link)}>Revoke</Button>
        <Button onClick={onClose}>Done</Button>
      </>
    )
    : (
      <Button kind="primary" icon="link" disabled={busy || !known} onClick={create}>
        Create link
      </Button>
    );

  return (
    <Dialog title="Share a snapshot" onClose={onClose} footer={footer}>
      <div class="share stack">
        {known && <Contents state={state} names={names} colour={colour} caption={caption} />}
        <p class="muted">
          Nobody can change your run through the link. Whoever changes the snapshot gets a copy of their own.
        </p>
        <Reach />
        {link && (
          <>
            <Copyable label="Link" hint="opens the whole page" text={link.url} first />
            <Copyable
              label="Embed code"
              hint="the plot alone, for slides and course pages"
              text={embedCode(link)}
            />
            {location.protocol === "http:" && (
              <small class="muted">
                This address is http, so the embed will not show in an https page. The link works from any
                page.
              </small>
            )}
          </>
        )}
        {earlier.length > 0 && (
          <section aria-label="Earlier links">
            <h3>Earlier links to this run</h3>
            <ul class="kept">{earlier.map((other) => <LinkRow key={other.id} link={other} />)}</ul>
          </section>
        )}
      </div>
    </Dialog>
  );
}
