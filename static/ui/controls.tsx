import type { ButtonHTMLAttributes, ComponentChildren, InputHTMLAttributes } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { parseNumber, plain } from "../core/format.ts";
import { clusterColour } from "../core/theme.ts";
import { Icon, type IconName } from "./icon.tsx";

export type ButtonProps = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "icon" | "class" | "role"> & {
  icon?: IconName;
  /** The tooltip, and the name of a button that shows only its icon. */
  label?: string;
  kind?: "plain" | "primary" | "quiet" | "danger";
  class?: string;
  /** Whether quick clicks each count, as on a step or a zoom. */
  repeats?: boolean;
};

/** While an asynchronous `onClick` is at work, further presses are ignored, unless its words have changed. */
export function Button({ icon, label, kind, repeats, children, class: extra = "", ...rest }: ButtonProps) {
  const working = useRef(new Set()).current;
  const words = children ?? label;
  const press: ButtonProps["onClick"] = (event) => {
    if (working.has(words)) return;
    const work: unknown = rest.onClick?.(event);
    if (repeats || !(work instanceof Promise)) return;
    working.add(words);
    work.finally(() => working.delete(words));
  };
  return (
    <button
      type="button"
      class={`button ${kind ?? (children ? "plain" : "quiet")} ${children ? "" : "icon-only"} ${extra}`}
      title={label}
      aria-label={children ? undefined : label}
      data-repeats={repeats}
      {...rest}
      onClick={press}
    >
      {icon && <Icon name={icon} />}
      {children && <span>{children}</span>}
    </button>
  );
}

interface Control<T> {
  label: string;
  value: T;
  onChange(value: T): unknown;
  disabled?: boolean;
}

/** Values and their titles. */
type Options<T extends string> = { options: Partial<Record<T, string>> };

export const asOptions = (names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

/** Shows the user's choice at once, for as long as an asynchronous `onChange` takes to make it true. */
function useChoice<T>({ value, onChange }: Pick<Control<T>, "value" | "onChange">): [T, (value: T) => void] {
  const [pending, setPending] = useState<{ value: T } | null>(null);
  async function choose(value: T) {
    const choice = { value };
    setPending(choice);
    await onChange(value);
    setPending((latest) => latest === choice ? null : latest);
  }
  return [pending ? pending.value : value, choose];
}

/** A label on the left and a control on the right. */
export function Field({ label, children }: { label: ComponentChildren; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Select<T extends string>({ label, options, disabled, ...control }: Control<T> & Options<T>) {
  const [value, choose] = useChoice(control);
  return (
    <Field label={label}>
      <select value={value} disabled={disabled} onChange={(event) => choose(event.currentTarget.value as T)}>
        {Object.entries<string | undefined>(options).map(([name, title]) => (
          <option key={name} value={name}>{title}</option>
        ))}
      </select>
    </Field>
  );
}

export function Segmented<T extends string>(
  { label, options, disabled, ...control }: Control<T> & Options<T>,
) {
  const [value, choose] = useChoice(control);
  const group = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {Object.entries<string | undefined>(options).map(([name, title]) => (
        <label key={name}>
          <input
            type="radio"
            name={group}
            checked={name === value}
            disabled={disabled}
            onChange={() => choose(name as T)}
          />
          {title}
        </label>
      ))}
    </div>
  );
}

export function Switch({ label, disabled, ...control }: Control<boolean>) {
  const [value, choose] = useChoice(control);
  return (
    <Field label={label}>
      <input
        type="checkbox"
        role="switch"
        class="switch"
        checked={value}
        disabled={disabled}
        onChange={() => choose(!value)}
      />
    </Field>
  );
}

interface Limits {
  min: number;
  max: number;
}

type NumberInputProps =
  & Pick<Control<number>, "value" | "onChange">
  & Omit<InputHTMLAttributes<HTMLInputElement>, "value" | "onChange" | "type" | "role">
  & { format?(value: number): string };

/**
 * Takes fractions too, unless it has a `step` for the arrow keys. What is being typed stays, whatever `value`
 * does meanwhile, until Enter or leaving the field hands it over.
 */
export function NumberInput({ value, onChange, format = (at) => plain(at, 12), ...rest }: NumberInputProps) {
  const [chosen, choose] = useChoice({ value, onChange });
  const [typed, setTyped] = useState<string | null>(null);
  function enter(input: HTMLInputElement) {
    // In a whole number, a comma can only group the digits.
    const entered = parseNumber(rest.inputMode === "numeric" ? input.value.replaceAll(",", "") : input.value);
    if (Number.isFinite(entered)) choose(entered);
    else if (input.value && input === document.activeElement) {
      input.setCustomValidity("Type a number, such as 0.125 or 1/8.");
      return input.reportValidity();
    }
    setTyped(null);
  }
  function type(input: HTMLInputElement, text: string | null) {
    input.setCustomValidity("");
    setTyped(text);
  }
  return (
    <input
      type={(rest.step ? "number" : "text") as "text"}
      autocomplete="off"
      {...rest}
      value={typed ?? format(chosen)}
      onInput={({ currentTarget }) => type(currentTarget, currentTarget.value)}
      onChange={(event) => enter(event.currentTarget)}
      onBlur={({ currentTarget }) => type(currentTarget, null)}
    />
  );
}

/** A whole number, typed or stepped. */
export function Stepper({ label, min, max, disabled, ...control }: Control<number> & Limits) {
  const [value, choose] = useChoice(control);
  const id = useId();
  function enter(typed: number) {
    const allowed = Math.max(min, Math.min(max, Math.round(typed)));
    if (allowed !== value) choose(allowed);
  }
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div class="stepper">
        <Button
          repeats
          icon="minus"
          label={`Decrease ${label}`}
          disabled={disabled || value <= min}
          onClick={() => choose(value - 1)}
        />
        <NumberInput
          id={id}
          step={1}
          min={min}
          max={max}
          value={value}
          disabled={disabled}
          onChange={enter}
        />
        <Button
          repeats
          icon="plus"
          label={`Increase ${label}`}
          disabled={disabled || value >= max}
          onClick={() => choose(value + 1)}
        />
      </div>
    </div>
  );
}

interface SliderProps extends Control<number>, Limits {
  /** Ignored on a log slider, whose values have two significant digits. */
  step?: number;
  log?: boolean;
  /** The only values that the thumb stops at, evenly spaced. */
  stops?: number[];
  /** Called while the thumb moves; `onChange` is called when it is let go. */
  onInput?(value: number): void;
  /** Whether its values are rounded to whole numbers. */
  whole?: boolean;
  /** The largest value that can be typed. By default `max`. */
  typedMax?: number;
  /** A labelled tick on the track. */
  mark?: { value: number; label: string };
}

/** A number that someone chose keeps its digits, and one that was worked out gets three. */
const brief = (value: number) => plain(value, plain(value, 6) === plain(value, 8) ? 6 : 3);

/** Its number can be typed too, and on a log slider then lie beyond the track. */
export function Slider(props: SliderProps) {
  const { label, min, max, log, stops, whole, mark } = props;
  const [chosen, choose] = useChoice(props);
  const [held, setHeld] = useState<number | null>(null);
  useEffect(() => setHeld(null), [props.disabled]);
  const rounded = (value: number) => whole ? Math.round(value) : value;
  const value = held ?? rounded(chosen);

  function place(value: number): number {
    if (stops) return stops.findLastIndex((stop, index) => stop <= value || index === 0);
    return log ? 100 * Math.log(value / min) / Math.log(max / min) : value;
  }
  function read({ valueAsNumber: at }: HTMLInputElement): number {
    if (!log) return stops?.[at] ?? at;
    return whole && at === 100 ? max : rounded(Number((min * (max / min) ** (at / 100)).toPrecision(2)));
  }
  function enter(typed: number): void {
    const free = log && !whole && typed > 0;
    choose(free ? typed : Math.max(min, Math.min(props.typedMax ?? max, rounded(typed))));
  }
  const share = (value: number) =>
    Math.max(0, Math.min(1, (place(value) - place(min)) / (place(max) - place(min))));
  return (
    <div class="slider" style={{ "--share": share(value) }}>
      <span aria-hidden="true">{label}</span>
      <NumberInput
        class="slider-value"
        aria-label={`Type ${label}`}
        inputMode={whole ? "numeric" : undefined}
        value={value}
        format={brief}
        disabled={props.disabled}
        onChange={enter}
      />
      <input
        type="range"
        aria-label={label}
        aria-valuetext={brief(value)}
        min={place(min)}
        max={place(max)}
        step={log ? "any" : stops ? 1 : props.step ?? "any"}
        value={place(value)}
        disabled={props.disabled}
        onInput={({ currentTarget }) => {
          setHeld(read(currentTarget));
          props.onInput?.(read(currentTarget));
        }}
        onChange={({ currentTarget }) => {
          choose(read(currentTarget));
          setHeld(null);
        }}
      />
      {mark && mark.value >= min && mark.value <= max && (
        <span class="slider-mark" style={{ "--share": share(mark.value) }}>{mark.label}</span>
      )}
    </div>
  );
}

/** `done` runs from 0 to 1, and is null when unknown. */
export function ProgressBar({ done, label }: { done: number | null; label: string }) {
  return (
    <div
      class={`progress ${done === null ? "unknown" : ""}`}
      role="progressbar"
      aria-label={label}
      aria-valuenow={done === null ? undefined : Math.round(100 * done)}
      style={{ "--share": done ?? 0.3 }}
    />
  );
}

/** A cluster's number, counted from 1, in its colour, as on its centroid. */
export function ClusterBadge({ index }: { index: number }) {
  return <span class="cluster-badge" style={{ "--colour": clusterColour(index) }}>{index + 1}</span>;
}

/** A titled group of controls in a side panel. */
export function Section(
  { title, aside, children }: { title: string; aside?: ComponentChildren; children: ComponentChildren },
) {
  return (
    <section class="section">
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Fold({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <details class="fold">
      <summary>
        <Icon name="right" />
        {title}
      </summary>
      <div class="stack">{children}</div>
    </details>
  );
}
