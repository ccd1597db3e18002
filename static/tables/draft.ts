import { batch, signal } from "@preact/signals";
import { api, type ApiError, wasAborted } from "../core/api.ts";
import { report } from "../ui/index.ts";
import { hasDominantColumn, type Preview, type ReadOptions } from "./dataset.ts";
import { sendFile } from "./send.ts";

/** A larger file is stored as it is previewed, so that it usually travels only once. */
const SMALL_BYTES = 4 * 2 ** 20;

/** A file on its way to being clustered, with the user's choices so far. */
export class Draft {
  readonly options = signal<ReadOptions>({});
  readonly preview = signal<Preview | null>(null);
  readonly error = signal<string | null>(null);
  /** The share sent, while a request is under way. */
  readonly progress = signal<number | null>(null);
  readonly columns = signal<string[]>([]);
  readonly standardize = signal(false);

  /** Whether the last failure lay with the connection or the server, and not with the file. */
  retryable = false;

  /** The ticks that the user changed, by the column's place, since another encoding changes the names. */
  #ticks = new Map<number, boolean>();
  #standardize: boolean | undefined;
  #request = new AbortController();
  /** A stored dataset that no run uses yet. */
  #unclaimed: string | undefined;

  constructor(readonly file: File) {}

  /** Reads the file, with these choices changed. */
  async read(changes: ReadOptions = {}): Promise<void> {
    // Where the header is depends on the sheet.
    this.options.value = "sheet" in changes ? changes : { ...this.options.value, ...changes };
    const preview = await this.#send(this.file.size > SMALL_BYTES);
    if (!preview) return;
    if ("sheet" in changes || preview.columns.length !== this.preview.value?.columns.length) {
      this.#ticks.clear();
    }
    const chosen = preview.columns.filter((column, at) =>
      column.numeric && (this.#ticks.get(at) ?? column.default)
    );
    batch(() => {
      this.preview.value = preview;
      this.columns.value = chosen.map((column) => column.name);
      this.standardize.value = this.#standardize ?? hasDominantColumn(preview.notes);
    });
  }

  choose(names: string[]): void {
    const [before, now] = [new Set(this.columns.value), new Set(names)];
    this.preview.value?.columns.forEach(({ name }, at) => {
      if (before.has(name) !== now.has(name)) this.#ticks.set(at, now.has(name));
    });
    this.columns.value = names;
  }

  chooseStandardize(on: boolean): void {
    this.standardize.value = this.#standardize = on;
  }

  /** Stores the table, until it is discarded or claimed. */
  async stored(): Promise<string | undefined> {
    return this.#unclaimed ?? (await this.#send(true))?.id;
  }

  /** Stores the table and hands its id to `use`, which says whether it took it. */
  async claim(use: (dataset: string) => Promise<boolean>): Promise<boolean> {
    const dataset = await this.stored();
    if (!dataset) return false;
    this.#unclaimed = undefined;
    this.progress.value = 1;
    const taken = await use(dataset);
    this.progress.value = null;
    if (!taken) this.#unclaimed = dataset;
    return taken;
  }

  discard(): void {
    this.#request.abort();
    if (this.#unclaimed) api.delete(`/datasets/${this.#unclaimed}`).catch(report);
    this.#unclaimed = undefined;
  }

  async #send(store: boolean): Promise<Preview | null> {
    this.discard();
    const { signal } = this.#request = new AbortController();
    const onProgress = (done: number) => this.progress.value = done;
    onProgress(0);
    try {
      const preview = await sendFile(this.file, this.options.value, { store, signal, onProgress });
      this.#unclaimed = preview.id;
      this.error.value = null;
      return preview;
    } catch (error) {
      if (wasAborted(error)) return null;
      this.retryable = ![413, 422].includes((error as ApiError).status);
      this.error.value = (error as Error).message;
      return null;
    } finally {
      if (!signal.aborted) this.progress.value = null;
    }
  }
}
