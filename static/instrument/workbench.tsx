import type { ComponentChildren } from "preact";

interface Props {
  /** The page's heading, for screen readers. */
  title: string;
  /** `Section`s for the left column. */
  setup: ComponentChildren;
  /** The middle column: a `.toolbar`, a `Plot` and a `Transport`. */
  children: ComponentChildren;
  /** Panels for the right column. */
  readout: ComponentChildren;
}

/** The three columns of a page, which stack on a phone. */
export function Workbench({ title, setup, children, readout }: Props) {
  return (
    <main class="workbench">
      <h1 class="visually-hidden">{title}</h1>
      <div class="panel stage">{children}</div>
      <div class="readout">{readout}</div>
      <div class="setup">{setup}</div>
    </main>
  );
}
