"""Noticing that one column would decide the clustering alone."""

from collections.abc import Sequence

import numpy as np

from descent_lab.model import Floats
from descent_lab.notes import Note


def dominant_column(names: Sequence[str], variances: Floats | Sequence[float]) -> Note | None:
    """A note when one column has most of the variance, and over five times that of the next."""
    spread = np.nan_to_num(np.asarray(variances, np.float64))
    if np.count_nonzero(spread) < 2:
        return None
    relative = spread / spread.max()
    share = 1 / relative.sum()
    if share <= 0.5 or np.sort(relative)[-2] >= 0.2:
        return None
    percent = "over 99%" if share > 0.99 else f"{share:.0%}"
    return Note(
        "dominant-column",
        f"The column {names[int(spread.argmax())]!r} carries {percent} of the variance, so it all but "
        "decides the clusters. Standardise to give each column the same say.",
    )
