import { FileChooser, openImport } from "../tables/intake.tsx";
import { Button } from "../ui/index.ts";
import { segment } from "./segmenting.tsx";

export function Welcome() {
  return (
    <main class="segments-welcome panel">
      <h1>Find the segments in your table</h1>
      <p>
        The columns are prepared, the number of segments is chosen and each one is described. You can change
        every choice afterwards.
      </p>
      <FileChooser what="a table" onFile={(file) => openImport(file, null)} />
      <Button kind="quiet" onClick={() => segment({ example: "penguins", name: "Palmer penguins" })}>
        Try it on the penguins
      </Button>
    </main>
  );
}
