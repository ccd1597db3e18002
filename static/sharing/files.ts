/** A run as one file. */

import { api } from "../core/api.ts";
import { navigate } from "../core/router.ts";
import type { State } from "../core/types.ts";
import { fileName } from "../figures/names.ts";
import { download, report, toast } from "../ui/index.ts";
import { describe } from "./describe.ts";
import { recentRuns } from "./kept.ts";

export const EXTENSION = ".descentlab";

export async function saveRun(state: State): Promise<void> {
  try {
    download(new Blob([await api.bytes(`/runs/${state.id}/file`)]), fileName(state) + EXTENSION);
  } catch (error) {
    report(error);
  }
}

/** Resolves to whether the file could be opened. */
export async function openSaved(file: File): Promise<boolean> {
  try {
    const state = await api.post<State>("/runs/open", file);
    recentRuns.put(describe(state));
    navigate(`/runs/${state.id}`);
    toast(`Opened ${file.name}.`);
    return true;
  } catch (error) {
    report(error);
    return false;
  }
}
