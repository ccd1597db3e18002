const MOST_LISTED = 8;

/** The clusters that a point's details have room for: those of the lowest cost, in their own order. */
export const nearestFew = (costs: (number | null)[]): number[] =>
  [...costs.keys()]
    .sort((a, b) => (costs[a] ?? Infinity) - (costs[b] ?? Infinity) || 0)
    .slice(0, MOST_LISTED)
    .sort((a, b) => a - b);
