import { ClusterBadge } from "../ui/index.ts";

/** The head of a table with a column for each cluster and one for all the rows, which `all` explains. */
export function ClusterHeads({ clusters, all }: { clusters: number[]; all?: string }) {
  return (
    <thead>
      <tr>
        <th scope="col">Cluster</th>
        {clusters.map((cluster) => (
          <th key={cluster} scope="col" class="numeric">
            <ClusterBadge index={cluster} />
          </th>
        ))}
        <th scope="col" class="numeric" title={all}>All</th>
      </tr>
    </thead>
  );
}
