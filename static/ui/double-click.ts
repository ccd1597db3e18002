/**
 * A double click on a button counts as one click. Otherwise its second half would press the button again, or
 * whatever has just taken the button's place. A `Button` that `repeats` takes both.
 */

let pressed: Element | null = null;

function guard(event: MouseEvent): void {
  const button = (event.target as Element).closest?.("button, a") ?? null;
  if (event.detail === 1) pressed = button;
  else if (event.detail > 1 && pressed && !(button === pressed && pressed.hasAttribute("data-repeats"))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function guardDoubleClicks(): void {
  for (const type of ["mousedown", "click"] as const) addEventListener(type, guard, { capture: true });
}
