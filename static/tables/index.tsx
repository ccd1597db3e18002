import {
  advancedRows,
  dataSources,
  inspectorTabs,
  legends,
  pointColours,
  pointDetails,
  settingRows,
} from "../clustering/slots.ts";
import { cures, overlays, viewOptions } from "../instrument/index.ts";
import type { Feature } from "../run/feature.tsx";
import { exportItems, headerItems } from "../shell/slots.ts";
import { lazy } from "../ui/index.ts";
import { colouringOf, drawLegend } from "./colour-by.ts";
import { AdvancedSettings, ColumnSettings } from "./columns.tsx";
import { DOMINANT } from "./dataset.ts";
import { ExportItems } from "./exports.tsx";
import { ColourChoice, ColourLoader } from "./groups.tsx";
import { Intake, OwnTable } from "./intake.tsx";
import { RowDetails } from "./row.tsx";

export const feature: Feature = {
  fills: [
    headerItems.with(Intake),
    dataSources.with(OwnTable),
    settingRows.with(ColumnSettings),
    advancedRows.with(AdvancedSettings),
    exportItems.with(ExportItems),
    viewOptions.with(ColourChoice),
    overlays.with(ColourLoader),
    pointDetails.with(RowDetails),
    inspectorTabs.with({
      id: "profiles",
      title: "Profiles",
      Panel: lazy(async () => (await import("./profiles.tsx")).ProfilesPanel),
    }),
    legends.with(drawLegend),
    pointColours.with((scene) => colouringOf(scene)?.packed ?? null),
    cures.with(({ code }, session) =>
      code === DOMINANT ? { label: "Standardise", run: () => session.configure({ standardize: true }) } : null
    ),
  ],
};
