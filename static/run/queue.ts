import { computed, signal } from "@preact/signals";
import { report } from "../ui/toasts.tsx";

/** Runs jobs one at a time. None rejects: a failure is shown to the user, and its job resolves to null. */
export class Queue {
  readonly #waiting = signal(0);
  readonly busy = computed(() => this.#waiting.value > 0);
  #last: Promise<unknown> = Promise.resolve();

  /** With `retry`, a failure that is not the request's own fault offers to try again. */
  add<T>(job: () => Promise<T | null>, retry?: () => unknown): Promise<T | null> {
    this.#waiting.value = this.#waiting.peek() + 1;
    const done = this.#last.then(job).catch((error) => {
      report(error, retry);
      return null;
    }).finally(() => this.#waiting.value--);
    this.#last = done;
    return done;
  }
}
