"""What sets a segment apart, in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from descent_lab.segments.columns import MEDIAN, OTHER, ColumnProfile
from descent_lab.segments.wording import figure, percent
from descent_lab.wording import joined

# How far the rank of a segment's median is from a half, or a level's share is above its share overall.
_NOTABLE, _STRIKING = 0.12, 0.35


@dataclass(frozen=True)
class _Trait:
    strength: float
    words: str
    figures: str


def described(columns: Sequence[ColumnProfile], segment: int) -> str:
    """From the clustered columns."""
    traits = [trait for column in columns if column.recipe.clustered and (trait := _trait(column, segment))]
    traits = sorted(traits, key=lambda trait: -trait.strength)[:3]
    if not traits:
        return "Its medians are close to those of all the rows."
    # The word is needed only once.
    first, median, rest = joined([f"{trait.words} ({trait.figures})" for trait in traits]).partition(
        "(median "
    )
    sentence = first + median + rest.replace("(median ", "(")
    return f"{sentence[0].upper()}{sentence[1:]}."


def _trait(column: ColumnProfile, segment: int) -> _Trait | None:
    name = column.recipe.name
    if numbers := column.numbers:
        rank, median = numbers.leans[segment] / 2, numbers.spreads[segment, MEDIAN]
        if abs(rank) >= _NOTABLE:
            words = f"{'very ' * bool(abs(rank) >= _STRIKING)}{'high' if rank > 0 else 'low'} {name}"
            return _Trait(
                abs(rank), words, f"median {figure(median)} against {figure(numbers.overall[MEDIAN])}"
            )
    elif found := column.categories:
        shares = np.nan_to_num(found.shares[segment])
        level = int((shares - found.overall).argmax())
        if (lead := shares[level] - found.overall[level]) >= _NOTABLE and found.levels[level] != OTHER:
            words = f"{'mostly' if shares[level] > 0.5 else 'often'} {name} {found.levels[level]}"
            return _Trait(lead, words, f"{percent(shares[level])} against {percent(found.overall[level])}")
    return None
