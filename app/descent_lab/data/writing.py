"""CSV that is safe to open in a spreadsheet."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from descent_lab.data.cells import frame_of

_FORMULA = r"^\s*[=+\-@＝＋－＠]"
# A signed number in any spelling, or a dash for a missing one.
_HARMLESS = r"^\s*[+\-－＋](?:-|[$€£¥₹]?[\d.,'’\p{Zs}]*(?:[eE][+-]?[0-9]+)? ?[%$€£¥₹]?)\s*$"


def csv_rows(texts: Sequence[pl.Series], numbers: Sequence[pl.Series] = ()) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading '. `numbers` are the last columns."""
    height = len(texts[0]) if texts else 0
    flat = _guarded(pl.concat(texts)) if texts else pl.Series()
    guarded = [flat.slice(index * height, height) for index in range(len(texts))]
    return frame_of([*guarded, *numbers]).write_csv(include_header=False).encode()


def csv_header(names: Sequence[str]) -> bytes:
    return csv_rows([pl.Series([name or None], dtype=pl.String) for name in names])


def _guarded(cells: pl.Series) -> pl.Series:
    # Most cells that start with a sign are plain negative numbers, which a cast finds fastest.
    signed = np.flatnonzero(cells.str.contains(_FORMULA).fill_null(False).to_numpy())
    suspects = signed[~np.isfinite(cells.gather(signed).cast(pl.Float64, strict=False).to_numpy())]
    formulas = suspects[~cells.gather(suspects).str.contains(_HARMLESS).to_numpy()]
    return cells.scatter(formulas, "'" + cells.gather(formulas)) if len(formulas) else cells
