import { signal } from "@preact/signals";
import type { StreamOptions } from "../core/api.ts";
import type { Progress } from "../core/types.ts";
import { Button, ProgressBar } from "../ui/index.ts";

/** Long work on the server, one piece at a time: starting another cancels the last. */
export class Task {
  /** Null while nothing runs. */
  readonly progress = signal<Progress | null>(null);
  #request = new AbortController();

  async run<T>(work: (stream: Required<StreamOptions>) => Promise<T>): Promise<T> {
    this.cancel();
    const request = this.#request = new AbortController();
    const show = (progress: Progress | null) => {
      if (request === this.#request) this.progress.value = progress;
    };
    show({ done: null, doing: "Starting" });
    try {
      return await work({ signal: request.signal, onProgress: show });
    } finally {
      show(null);
    }
  }

  cancel(): void {
    this.#request.abort();
  }
}

export function TaskProgress({ task, onCancel }: { task: Task; onCancel?(): void }) {
  const progress = task.progress.value;
  return progress && (
    <div class="task">
      <p>{progress.doing}</p>
      <ProgressBar done={progress.done} label={progress.doing} />
      <Button onClick={onCancel ?? (() => task.cancel())}>Cancel</Button>
    </div>
  );
}
