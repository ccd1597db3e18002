import type { Feature } from "../core/registry.ts";

export const feature: Feature = {};
