"""The built-in data sets: seeded shapes, published tables and a photograph."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated

import numpy as np
from numpy.random import Generator
from typing_extensions import TypedDict

from descent_lab.data.published import CREDITS, example_photo, example_table
from descent_lab.data.table import Table
from descent_lab.errors import BadInput
from descent_lab.model import Floats, shown_as

DEFAULT_ROWS = 300
_THUMBNAIL_ROWS = 120


@dataclass(frozen=True, slots=True)
class Shape:
    title: str
    description: str
    k: int
    draw: Callable[[Generator, int], Floats]
    columns: tuple[str, str] = ("x", "y")


@dataclass(frozen=True, slots=True)
class Published:
    title: str
    description: str
    k: int
    load: Callable[[], Table]
    credit: str
    thumbnail_columns: tuple[str, str]


@dataclass(frozen=True, slots=True)
class Pictured:
    """Listed without being loaded, so its thumbnail is drawn here, with a # for each dot."""

    title: str
    description: str
    k: int
    load: Callable[[], Table]
    credit: str
    rows: int
    icon: str


def _clouds(
    random: Generator, rows: int, centres: object, spreads: object, shares: list[float] | None = None
) -> Floats:
    means = np.array(centres, dtype=float)
    edges = np.cumsum(shares or [1 / len(means)] * len(means))[:-1]
    cloud = np.searchsorted(edges, (random.permutation(rows) + 0.5) / rows)
    deviations = np.broadcast_to(np.array(spreads, dtype=float), means.shape)
    points: Floats = means[cloud] + random.standard_normal((rows, 2)) * deviations[cloud]
    return points


def _blobs(random: Generator, rows: int) -> Floats:
    return _clouds(random, rows, [(-4.4, 1.4), (-1.4, -2), (1.3, 2), (4.5, -1.1)], 0.95)


def _uneven(random: Generator, rows: int) -> Floats:
    centres = [(-1.8, 0), (3.6, 1.7), (3.8, -1.6)]
    return _clouds(random, rows, centres, [[1.6], [0.4], [0.4]], [0.8, 0.1, 0.1])


def _stretched(random: Generator, rows: int) -> Floats:
    level = _clouds(random, rows, [(0.6, -1.9), (0, 0), (-0.6, 1.9)], (2.3, 0.3))
    cos, sin = np.cos(0.45), np.sin(0.45)
    return np.asarray(level @ np.array([[cos, sin], [-sin, cos]]))


def _arcs(random: Generator, radius: Floats, angle: Floats, noise: float) -> Floats:
    on_arc: Floats = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return on_arc + noise * random.standard_normal(on_arc.shape)


def _rings(random: Generator, rows: int) -> Floats:
    radius = np.where(np.arange(rows) % 3 == 0, 1.3, 3.6)
    return _arcs(random, radius, random.uniform(0, 2 * np.pi, rows), 0.2)


def _moons(random: Generator, rows: int) -> Floats:
    side = np.where(np.arange(rows) % 2 == 0, 1.0, -1.0)
    return _arcs(random, 3 * side, random.uniform(0, np.pi, rows), 0.25) - np.outer(side, (1.5, 0.7))


def _uniform(random: Generator, rows: int) -> Floats:
    return random.uniform((-5, -3.2), (5, 3.2), (rows, 2))


def _unscaled(random: Generator, rows: int) -> Floats:
    return _clouds(random, rows, [(5000, 1.2), (5000, 1.8)], (1200, 0.07))


EXAMPLES: dict[str, Shape | Published | Pictured] = {
    "blobs": Shape("Blobs", "Four round clouds of one size: what k-means expects.", 4, _blobs),
    "uneven": Shape("Uneven", "One wide, crowded cloud beside two small ones.", 3, _uneven),
    "stretched": Shape("Stretched", "Three long, slanted clouds.", 3, _stretched),
    "rings": Shape("Rings", "One ring inside another, with the same centre.", 2, _rings),
    "moons": Shape("Moons", "Two half-moons that no straight line parts.", 2, _moons),
    "uniform": Shape("Uniform", "No clusters at all, and many local optima.", 6, _uniform),
    "unscaled": Shape(
        "Unscaled",
        "Two groups that differ in metres, hidden by a column in grams.",
        2,
        _unscaled,
        ("weight_g", "length_m"),
    ),
    "faithful": Published(
        "Old Faithful",
        "272 eruptions of the geyser: their length and the wait, in minutes.",
        2,
        partial(example_table, "faithful"),
        CREDITS["faithful"],
        ("eruptions", "waiting"),
    ),
    "iris": Published(
        "Iris",
        "150 flowers of three species, with four measurements in centimetres.",
        3,
        partial(example_table, "iris"),
        CREDITS["iris"],
        ("petal_length", "sepal_width"),
    ),
    "penguins": Published(
        "Penguins",
        "344 penguins of three species from the Palmer Archipelago.",
        3,
        partial(example_table, "penguins"),
        CREDITS["penguins"],
        ("flipper_length_mm", "bill_length_mm"),
    ),
    "photo": Pictured(
        "Photo",
        "A photograph's pixels, by their red, green and blue.",
        16,
        example_photo,
        CREDITS["photo"],
        450 * 300,
        ".........## .........## ....#...... ...###..... ..#####.#.. .#########. ###########",
    ),
    "digits": Pictured(
        "Digits",
        "1,797 handwritten digits of 8 × 8 pixels.",
        10,
        partial(example_table, "digits"),
        CREDITS["digits"],
        1_797,
        "###...##### ...#......# ...#.....#. .##......#. ...#....#.. ...#....#.. ###....#...",
    ),
}


def example(name: str, rows: int | None = None, seed: int = 0) -> Table:
    chosen = EXAMPLES[name]
    if isinstance(chosen, Shape):
        return Table.of_numbers(
            chosen.draw(np.random.default_rng(seed), rows or DEFAULT_ROWS), chosen.columns
        )
    table = chosen.load()
    if rows not in (None, table.rows):
        raise BadInput(f"The example {name} is real data with {table.rows} rows; leave `n` out.")
    return table


class ExampleDataset(TypedDict):
    name: str
    title: str
    description: str
    credit: str | None
    k: int
    rows: int
    resizable: bool
    thumbnail: Annotated[Floats, shown_as(list[list[float]])]


@cache
def catalogue() -> list[ExampleDataset]:
    return [_entry(name, chosen) for name, chosen in EXAMPLES.items()]


def _entry(name: str, chosen: Shape | Published | Pictured) -> ExampleDataset:
    if isinstance(chosen, Pictured):
        dots = np.array([list(line) for line in reversed(chosen.icon.split())]) == "#"
        rows, points = chosen.rows, np.argwhere(np.kron(dots.T, np.ones((2, 2)))).astype(float)
    else:
        table = example(name)
        shown = chosen.columns if isinstance(chosen, Shape) else chosen.thumbnail_columns
        rows, points = table.rows, np.column_stack([table.numbers(column) for column in shown])
        points = np.random.default_rng(0).permutation(points[np.isfinite(points).all(axis=1)])
    return {
        "name": name,
        "title": chosen.title,
        "description": chosen.description,
        "credit": None if isinstance(chosen, Shape) else chosen.credit,
        "k": chosen.k,
        "rows": rows,
        "resizable": isinstance(chosen, Shape),
        "thumbnail": points[:_THUMBNAIL_ROWS].round(2),
    }
