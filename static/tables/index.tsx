import type { Feature } from "../core/registry.ts";
import { lazy } from "../ui/index.ts";
import { colouringOf, legend } from "./colour-by.ts";
import { AdvancedSettings, ColumnSettings } from "./columns.tsx";
import { DOMINANT } from "./dataset.ts";
import { ExportItems } from "./exports.tsx";
import { ColourChoice, ColourLoader } from "./groups.tsx";
import { Intake, OwnTable } from "./intake.tsx";
import { RowDetails } from "./row.tsx";

export const feature: Feature = {
  Background: Intake,
  DataSources: OwnTable,
  Settings: ColumnSettings,
  Advanced: AdvancedSettings,
  ExportItems,
  ViewOptions: ColourChoice,
  Overlay: ColourLoader,
  Details: RowDetails,
  tabs: [{ title: "Profiles", Panel: lazy(async () => (await import("./profiles.tsx")).ProfilesPanel) }],
  layers: [legend],
  pointColours: (scene) => colouringOf(scene)?.packed ?? null,
  cure: (note, session) =>
    note.code === DOMINANT
      ? { label: "Standardise", run: () => session.configure({ standardize: true }) }
      : null,
};
