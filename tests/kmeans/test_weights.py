"""Row weights: a row of weight w counts as w copies of it."""

import numpy as np
import pytest

from descent_lab.errors import BadInput
from descent_lab.solvers.points import Points


def test_points_keep_their_weights():
    points = Points.of(np.arange(8.0).reshape(4, 2), np.array([2, 0, 0.5, 1]))
    assert points.total_weight == 3.5
    assert points.distinct(4) == 3
    assert points.take(np.array([2, 0])).weights.tolist() == [0.5, 2]
    assert Points.of(np.ones((4, 2))).total_weight == 4


@pytest.mark.parametrize(
    ("weights", "cause"),
    [([1, -1], "Row 2 has the weight -1"), ([np.nan, 1], "Row 1"), ([0, 0], "all zero"), ([1], "1 weights")],
)
def test_bad_weights_are_refused(weights, cause):
    with pytest.raises(BadInput, match=cause):
        Points.of(np.eye(2), np.array(weights, float))
