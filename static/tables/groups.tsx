/** Colouring the points by a text column, and counting that column against the clusters. */

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { api } from "../core/api.ts";
import { count, plural } from "../core/format.ts";
import { DARK } from "../core/theme.ts";
import type { Schema } from "../core/types.ts";
import { pack } from "../plot/painter.ts";
import type { Session } from "../run/session.ts";
import { asOptions, Select, Switch, toast, useLoaded } from "../ui/index.ts";
import { colourBy, colouring, type Key } from "./colour-by.ts";
import { useDataset } from "./dataset.ts";
import { ClusterHeads } from "./heads.tsx";
import { useAtStep } from "./step.ts";

type Groups = Schema["Groups"];

const MOST_CLUSTERS = 40;

/** In another order and other shades than the clusters', so that no value seems to be a cluster. */
const COLOURS = [
  "#9457e0",
  "#d9a800",
  "#12a5b8",
  "#e0457b",
  "#5c9e31",
  "#a3693c",
  "#4663c9",
  "#f2876b",
  "#8fc7a0",
  "#c79be0",
  "#a32e4f",
  "#97a636",
];

const keysOf = ({ values, others }: Groups): Key[] => [
  ...values.map((value, code) => ({
    title: value ?? "(missing)",
    colour: value === null ? DARK.neutral : COLOURS[code],
  })),
  ...others ? [{ title: `(${plural(others, "other")})`, colour: DARK.muted }] : [],
];

/** The columns that could colour the points, and the one that does. */
function useColumns(session: Session) {
  const state = session.state.value!;
  const dataset = useDataset(state);
  const wanted = colourBy(session).value;
  const coloured = dataset?.columns.some(({ name }) => name === wanted) ? wanted : null;
  // Text first, and then any other column that is not clustered, such as a year.
  const clustered = new Set(state.columns);
  const names = (dataset?.columns ?? [])
    .filter(({ name, kind }) => name === coloured || (kind !== "id" && !clustered.has(name)))
    .sort((a, b) => +(b.kind === "text") - +(a.kind === "text"))
    .map(({ name }) => name);
  return { state, names, coloured };
}

export function ColourChoice({ session }: { session: Session }) {
  const { names, coloured } = useColumns(session);
  if (!names.length) return null;
  return (
    <Select
      label="Colour by"
      value={coloured ?? ""}
      options={{ "": "Cluster", ...asOptions(names) }}
      onChange={(column) => colourBy(session).value = column || null}
    />
  );
}

/** Fetches the colours for as long as the plot is there, and tells a screen reader of them. */
export function ColourLoader({ session }: { session: Session }) {
  const { state, coloured: column } = useColumns(session);
  const { value, error } = useLoaded(async (signal) => {
    if (!column) return null;
    const [path, query] = [`/runs/${state.id}/groups`, { column, step: state.step }];
    const [groups, codes] = await Promise.all([
      api.get<Groups>(path, query, signal),
      api.bytes(path, { ...query, format: "binary" }, signal),
    ]);
    const keys = keysOf(groups);
    const palette = keys.map(({ colour }) => pack(colour));
    const packed = new Uint32Array(new Int16Array(codes)).map((code) => palette[code]);
    return { column, version: state.data_version, keys, packed };
  }, [column, state.data_version]);
  useEffect(() => void (colouring(session).value = value), [value]);
  useEffect(() => void (error && toast(error, { error: true })), [error]);
  return value && (
    <p class="visually-hidden">
      Points are coloured by {value.column}: {value.keys.map((key) => key.title).join(", ")}.
    </p>
  );
}

const compared = signal("");

/** How a column that was not clustered falls among the clusters. */
export function CrossTable({ session }: { session: Session }) {
  const { state, names, coloured } = useColumns(session);
  const column = coloured ?? names.find((name) => name === compared.value) ?? names[0];
  const { value: groups, error } = useAtStep<Groups>(state, "groups", column ? { column } : null);
  if (!column) return null;

  function compare(column: string) {
    compared.value = column;
    if (coloured) colourBy(session).value = column;
  }
  const clusters = [...(groups?.counts[0] ?? []).keys()].slice(0, MOST_CLUSTERS);
  return (
    <section class="cross">
      <Select label="Compare with" value={column} options={asOptions(names)} onChange={compare} />
      {error && <p class="table-hint">{error}</p>}
      {groups && (
        <div class="table-scroll" tabIndex={0} role="region" aria-label="Rows in each cluster">
          <table class="cells">
            <ClusterHeads clusters={clusters} all="Rows that are in no cluster count here too" />
            <tbody>
              {keysOf(groups).map((key, code) => (
                <tr key={code}>
                  <th scope="row" title={key.title}>
                    <span class="group-key" style={{ "--colour": key.colour }}>{key.title}</span>
                  </th>
                  {clusters.map((cluster) => {
                    const rows = groups.counts[code][cluster];
                    return (
                      <td
                        key={cluster}
                        class={`numeric tinted ${rows ? "" : "zero"}`}
                        style={{ "--tint": rows / groups.totals[code] }}
                      >
                        {count(rows)}
                      </td>
                    );
                  })}
                  <td class="numeric">{count(groups.totals[code])}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <Switch
        label="Colour the points by it"
        value={coloured !== null}
        onChange={(on) => {
          compared.value = column;
          colourBy(session).value = on ? column : null;
        }}
      />
    </section>
  );
}
