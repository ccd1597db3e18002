import type { State } from "../core/types.ts";

/** The stem of a file's name, which is safe on any system. */
export const fileName = ({ name, method }: State) =>
  (name?.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [method]).join("-").slice(0, 60).toWellFormed();
