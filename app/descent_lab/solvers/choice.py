"""The number of distinct clusters, from the fits for several k.

Valleys decide whether there are any clusters, and which k may stand. Among those, the elbow of J and the
silhouette each name one, and the larger wins: both err towards joining clusters that lie near each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from descent_lab.model import Input
from descent_lab.solvers.valleys import Valleys

# The score of a valley that proves clusters alone, that does with a sharp elbow, and that splits them.
_DEEP, _BACKED, _SHALLOW = 3.0, 2.0, 1.5
# Once clusters are proven, a milder elbow will do. A uniform line has 1.7 at k = 2.
_SHARP_ELBOW, _MILD_ELBOW = 2.0, 1.85
# A k may stand if this share of its clusters have at least a hint of a valley all around.
_HINT, _MOST = 0.0, 0.5


class Tried(Input):
    k: int
    J: float | None
    silhouette: float | None
    bic: float | None
    groups: Annotated[int, Field(description="The groups of its clusters that sure valleys keep apart.")]
    smallest: Annotated[float, Field(description="The smallest cluster's share.")]


class Choice(Input):
    """How `segment` came to its k. It is stored with the run."""

    k: int
    distinct: Annotated[bool, Field(description="False if the segments are cuts through one cloud.")]
    reason: str
    tried: list[Tried]


@dataclass(frozen=True, slots=True)
class Evidence:
    k: int
    valleys: Valleys
    silhouette: float | None = None
    # How many times more this k lowers log J than the next does; None without the fits on both sides.
    elbow: float | None = None

    @property
    def real(self) -> int:
        """The clusters that are more than a few outliers."""
        return self.k - len(self.valleys.strays)

    @property
    def sharp(self) -> bool:
        return (self.elbow or 0) > _SHARP_ELBOW

    @property
    def groups(self) -> int:
        """Those with sure valleys between them. The bar rises with k, which gives chance more tries."""
        bar = _BACKED if self.sharp else _DEEP
        return self.valleys.groups(bar + 0.3 * float(np.log(max(self.k - 1, 1))))

    @property
    def all_apart(self) -> bool:
        return self.valleys.groups(_SHALLOW if (self.elbow or 0) > _MILD_ELBOW else _DEEP) == self.real


def elbow(before: float | None, here: float | None, after: float | None) -> float | None:
    """From J at k − 1, k and k + 1."""
    if not (before and here and after) or min(before, here, after) < 0:
        return None
    return float(np.log(before / here) / max(np.log(here / after), 1e-9))


def choose(evidence: Sequence[Evidence]) -> Evidence | None:
    """None if no fit has distinct clusters."""
    if all(each.groups < 2 for each in evidence):
        return None
    possible = [each for each in evidence if each.valleys.groups(_HINT) >= max(2, _MOST * each.real)]
    if not possible:
        # Shapes that take several clusters each, such as rings: the fewest clusters that show them all.
        return max(evidence, key=lambda each: (each.groups, -each.k))
    widest = max(possible, key=lambda each: each.silhouette or 0)
    sharpest = max(possible, key=lambda each: each.elbow or 0)
    finer = [each for each in possible if each.all_apart]
    return max([widest, sharpest, *finer], key=lambda each: (each.real, -each.k))


def reason_for(chosen: Evidence, evidence: Sequence[Evidence]) -> str:
    if chosen.all_apart:
        grounds = ["clear gaps lie between all the clusters"]
    elif chosen.groups > 1:
        grounds = ["clear gaps lie between some of the clusters"]
    else:
        grounds = ["no clear gap lies between the clusters, so their borders are cuts"]
    if chosen.sharp:
        grounds.append("one more would add little")
    if chosen.silhouette and chosen.silhouette >= max(each.silhouette or 0 for each in evidence):
        grounds.append(f"the silhouette is at its highest, {chosen.silhouette:.2f}")
    reason = f"k = {chosen.k} fits best: {'; '.join(grounds)}."
    if strays := chosen.k - chosen.real:
        reason += f" {strays} of the {chosen.k} {'holds' if strays == 1 else 'hold'} only a few outliers."
    return reason
