import { sleep } from "../core/api.ts";
import { distinguish, number } from "../core/format.ts";
import { perSession, type Session } from "../run/session.ts";
import { toast } from "../ui/index.ts";
import { Task } from "./task.tsx";

/** How long the landed centroid is left to be seen before the run settles. */
const LANDING_MS = 900;

export const searchOf = perSession(() => new Task());

/** `body` is that of the REST call. */
export function solve(session: Session, body: object) {
  return searchOf(session).run((stream) => session.write("solve", body, stream));
}

export async function solveAndTell(session: Session, effort: "default" | "thorough"): Promise<void> {
  const before = session.state.value!;
  const after = await solve(session, { effort });
  if (after?.J == null) return;
  if (before.status !== "converged" || before.J === null) return toast(`Solved: J is ${number(after.J)}.`);
  const [from, to] = distinguish(before.J, after.J);
  if (Math.abs(after.J - before.J) <= 1e-7 * Math.abs(before.J)) toast("The search found no lower J.");
  else if (after.J < before.J) toast(`That was a local optimum: J has fallen from ${from} to ${to}.`);
  else {
    const action = { label: "Undo", run: () => session.undo() };
    toast(`The search ended at J = ${to}, above the ${from} that you had.`, { action });
  }
}

/** Plays the jump and the settling, if there is one that lowers J. */
export async function escape(session: Session): Promise<void> {
  // An earlier optimum has to become the newest step first.
  if (session.state.value!.step < session.head.value!.step && !await session.write("converge")) return;
  const { step } = session.state.value!;
  const head = await searchOf(session).run((stream) =>
    session.write("escape", {}, { ...stream, stay: true })
  );
  if (!head) return;
  if (head.step === step) return toast("No jump that was tried leads to a lower J. Solve searches further.");
  const landed = await session.step();
  await sleep(LANDING_MS);
  if (session.state.value === landed && !session.busy.value) session.player.play();
}
