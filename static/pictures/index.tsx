import { legends, pointColours } from "../clustering/slots.ts";
import { abovePlot } from "../instrument/index.ts";
import type { Feature } from "../run/feature.tsx";
import { exportItems } from "../shell/slots.ts";
import { drawGlyphs, GlyphRow } from "./glyphs.tsx";
import { ExportItems } from "./exports.tsx";
import { Pair } from "./pair.tsx";
import { drawSwatches, originalOf } from "./palette.ts";

export const feature: Feature = {
  fills: [
    abovePlot.with(Pair),
    abovePlot.with(GlyphRow),
    exportItems.with(ExportItems),
    pointColours.with((scene) => originalOf(scene)?.packed ?? null),
    legends.with(drawSwatches),
    legends.with(drawGlyphs),
  ],
};
