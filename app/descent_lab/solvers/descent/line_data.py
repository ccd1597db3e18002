"""Two columns, laid out for the loss of a line."""

import numpy as np

from descent_lab.errors import BadInput
from descent_lab.model import Floats, Ints
from descent_lab.solvers.descent.losses import Loss
from descent_lab.solvers.descent.objective import Data

# Past this many rows, a few others stand in for them where they can.
_FEW_ROWS = 128


def check_classes(y: Floats) -> None:
    low, high = y.min(), y.max()
    if not ((y == low) | (y == high)).all() or (low == high and low not in (0, 1)):
        raise BadInput(
            "A logistic curve needs a y with just two values; choose another column, or fit a line."
        )


def prepared(loss: Loss, x: Floats, y: Floats, order: Ints) -> Data:
    """For the logistic loss, the higher value of y is class 1."""
    separable = False
    if loss is Loss.LOGISTIC:
        upper = y > y.min() if y.min() < y.max() else y == 1
        separable, y = _separable(x[~upper], x[upper]), upper.astype(float)
    shuffled = np.column_stack([x[order], y[order], np.ones(len(x))])
    rows = _same_squares(x, y) if loss is Loss.SQUARES and len(x) > _FEW_ROWS else shuffled
    return Data(loss.value, rows, shuffled, separable)


def summarized(data: Data) -> Data:
    """Nearly the same loss from few rows: in each class, neighbours in x are merged at their mean."""
    if len(data.rows) <= _FEW_ROWS:
        return data
    merged = [
        (group.mean(), y, len(group))
        for y in (0.0, 1.0)
        for group in np.array_split(np.sort(data.rows[data.rows[:, 1] == y, 0]), _FEW_ROWS // 2)
        if len(group)
    ]
    return data._replace(rows=np.array(merged))


def _separable(lower: Floats, upper: Floats) -> bool:
    """Classes that only touch at the threshold count too (Albert and Anderson, 1984)."""
    if not (len(lower) and len(upper)):
        return True
    one_x = lower.min() == lower.max() == upper.min() == upper.max()
    return not one_x and bool(lower.max() <= upper.min() or upper.max() <= lower.min())


def _same_squares(x: Floats, y: Floats) -> Floats:
    """Four rows with the data's means, variances and covariance, and so with its loss for every line."""
    dx, dy = x - x.mean(), y - y.mean()
    spread = dx.std()
    unit = dx / spread if spread else dx
    rise = (unit * dy).mean()
    scatter = (dy - rise * unit).std()
    return np.array(
        [(x.mean() + i * spread, y.mean() + i * rise + j * scatter, 1.0) for i in (-1, 1) for j in (-1, 1)]
    )
