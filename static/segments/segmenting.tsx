/** Asking the server for segments, and the addresses that show them. */

import { api } from "../core/api.ts";
import { navigate } from "../core/router.ts";
import type { Finite, Schema, State } from "../core/types.ts";
import { Task, TaskProgress } from "../optima/task.tsx";
import { stretchOf } from "../run/history.ts";
import type { Session } from "../run/session.ts";
import { Dialog, openDialog, report } from "../ui/index.ts";

export type Summary = Finite<Schema["Summary"]>;
export type Profile = Summary["columns"][number];

export const showSegments = (run: string) => navigate(`/runs/${run}`);

/** From the latest start: the steps before it are those of another k. */
export function watchSteps({ id, history, head }: Session): void {
  const [start] = stretchOf(history.value, head.value!.step, "start");
  navigate(`/runs/${id.value}?step=${start.step}`);
}

/** Runs long work under a dialog with its progress. Null if it was cancelled or failed. */
export async function withProgress<T>(title: string, work: (task: Task) => Promise<T>): Promise<T | null> {
  const task = new Task();
  let close = () => {};
  openDialog((closeDialog) => {
    close = closeDialog;
    return (
      <Dialog title={title} onClose={() => task.cancel()}>
        <div class="segmenting">
          <TaskProgress task={task} />
        </div>
      </Dialog>
    );
  });
  try {
    return await work(task);
  } catch (error) {
    report(error);
    return null;
  } finally {
    close();
  }
}

/** Makes a new run and shows it, so that going back undoes it. With `k`, the evidence for k is still gathered. */
export async function segment(body: object, k?: number): Promise<boolean> {
  const state = await withProgress("Finding segments", (task) =>
    task.run(async (stream) => {
      const found = await api.stream<State>("/segment", body, stream);
      if (!k || k === found.settings.k) return found;
      return await api.stream<State>(`/runs/${found.id}/solve`, { k }, stream);
    }));
  if (state) showSegments(state.id);
  return state !== null;
}

/** The same table and method with some of the settings changed. A k that the user picked is kept. */
export function segmentAgain(state: State, summary: Summary, changes: object): Promise<boolean> {
  const { dataset, method, name, recipe, settings: { k, weight, seed } } = state;
  return segment(
    { dataset, method, name, recipe, weight, seed, ...changes },
    k === summary.choice?.k ? undefined : k,
  );
}
