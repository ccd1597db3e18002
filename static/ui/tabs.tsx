import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  titles: string[];
  value: string;
  onChange(title: string): void;
  /** Shown at the end of the row of tabs. */
  aside?: ComponentChildren;
  /** The chosen tab's content. */
  children: ComponentChildren;
}

export function Tabs({ label, titles, value, onChange, aside, children }: Props) {
  const id = useId();
  function onKeyDown(event: KeyboardEvent) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const index = (titles.indexOf(value) + move + titles.length) % titles.length;
    onChange(titles[index]);
    document.getElementById(`${id}-${index}`)!.focus();
  }
  return (
    <div class="tabs">
      <div class="tabs-bar">
        <div role="tablist" aria-label={label} onKeyDown={onKeyDown}>
          {titles.map((title, index) => (
            <button
              key={title}
              id={`${id}-${index}`}
              type="button"
              role="tab"
              aria-selected={title === value}
              tabIndex={title === value ? 0 : -1}
              onClick={() => onChange(title)}
            >
              {title}
            </button>
          ))}
        </div>
        {aside}
      </div>
      <div role="tabpanel" aria-labelledby={`${id}-${titles.indexOf(value)}`} tabIndex={0}>{children}</div>
    </div>
  );
}
