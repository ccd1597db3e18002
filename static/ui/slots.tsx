import type { ComponentProps, ComponentType } from "preact";
import { type Feature, features } from "../core/registry.ts";

type SlotName = Exclude<keyof Feature, Uncapitalize<keyof Feature>>;

/** What every feature has for one slot. */
export function Slots<Name extends SlotName>(
  { name, ...props }: { name: Name } & ComponentProps<NonNullable<Feature[Name]>>,
) {
  return (
    <>
      {features.map((feature, index) => {
        const Part = feature[name] as ComponentType<typeof props> | undefined;
        return Part && <Part key={index} {...props} />;
      })}
    </>
  );
}
