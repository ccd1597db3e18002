"""The functions and filters that lesson templates have besides Jinja's own."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from descent_lab.wording import counted, joined

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 4) -> str:
    """Rounded to significant digits, in a form that reads well in prose and between dollar signs."""
    if value and not 1e-4 <= abs(value) < 1e10:
        mantissa, exponent = f"{value:.{min(digits, 2) - 1}e}".split("e")
        text = f"{mantissa} × 10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
    elif round(abs(value)) >= 10**digits:
        text = f"{value:,.0f}"
    else:
        text = f"{value + 0.0:.{digits}g}"
    return text.replace("-", "−")


def written(value: object) -> object:
    """How `{{ value }}` shows a number or a point."""
    if isinstance(value, np.ndarray | list) and np.ndim(value) == 1:
        coordinates = ", ".join(number(coordinate) for coordinate in value)
        return coordinates if len(value) == 1 else f"({coordinates})"
    return number(value) if isinstance(value, float) else value


def percent(share: float, decimals: int = 0) -> str:
    return f"{share:.{decimals}%}"


def listed(items: Iterable[object]) -> str:
    return joined([str(written(item)) for item in items])


def close(first: ArrayLike, second: ArrayLike, within: float = 1e-9) -> bool:
    return bool(np.allclose(first, second, rtol=within, atol=within))


def clouds(centres: Sequence[Sequence[float]], spread: float, each: int, seed: int = 0) -> list[list[float]]:
    """Points for a set-up: `each` of them around every centre, in the order of the centres."""
    means = np.repeat(np.array(centres, dtype=float), each, axis=0)
    points: list[list[float]] = np.random.default_rng(seed).normal(means, spread).round(3).tolist()
    return points


def look(step: int, text: str) -> Markup:
    """Words that show a step in the plot when pressed."""
    return Markup('<button data-look="{}">{}</button>').format(step, text)


FILTERS = {"listed": listed, "number": number, "percent": percent, "plural": counted}
GLOBALS = {"array": np.array, "close": close, "clouds": clouds, "look": look, "math": math}
