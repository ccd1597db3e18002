"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) over the local optima of Hartigan's method.

A move is a swap, as in Fränti's random swap ("Efficiency of random swap clustering", 2018): start a cluster
on one point, dissolve another, and apply Hartigan's method. The Metropolis rule keeps or undoes it.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kmeans.search.hartigan import (
    dissolve,
    draw_point,
    find_receivers,
    hartigan_pass,
    mark_changed,
    removal_cost,
)
from descent_lab.solvers.kmeans.search.partition import (
    NO,
    YES,
    Partition,
    commit_or_undo,
    empty_partition,
    fill,
    inner,
    move,
    publish,
)

# In units of a cluster's mean inertia: the gain that is too small to pass on to the neighbours.
_TOLERANCE = 1e-3
_FINAL_TOLERANCE = 1e-7
# A swap is abandoned if it would take more than this many passes like the last one to pay.
_PATIENCE = 3
_MOST_PASSES = 300
# The work between two reports of progress.
_REPORT_WORK = 4e6
# The share of a chain's work that is done at temperature 0.
_COLD = 0.1


@inner()
def _tournament(p: Partition, rng: Generator, spare: int, to_remove: bool) -> int:
    """Tournament selection among 1 to k random clusters: the cheapest to remove, or else the widest."""
    k, winner, best = len(p.clusters) - 1, 0, -np.inf
    for _ in range(int(k ** rng.random() + 0.5)):
        label = int(rng.random() * k)
        label += label >= spare
        score = -removal_cost(p, label) if to_remove else p.clusters[label].inertia
        if score > best:
            winner, best = label, score
    return winner


@inner()
def _propose(p: Partition, rng: Generator, spare: int) -> tuple[int, int]:
    """A cluster to dissolve and one to split: anywhere, or else neighbours or the same."""
    if rng.random() < 0.5:
        return _tournament(p, rng, spare, YES), _tournament(p, rng, spare, NO)
    removed = int(rng.random() * (len(p.clusters) - 1))
    removed += removed >= spare
    neighbours = find_receivers(p, removed)
    choice = int(rng.random() * (neighbours + 1))
    return removed, p.rivals[choice] if choice < neighbours else removed


@inner()
def _swap(p: Partition, point: int, spare: int, removed: int, allowed: float, tolerance: float) -> bool:
    """Say whether the swap raises the inertia by less than is allowed. The caller commits or undoes it."""
    counters = p.counters[0]
    mark_changed(p, p.points[point].label)
    move(p, point, spare, YES)
    publish(p, spare)
    mark_changed(p, spare)
    dissolve(p, removed)
    for done in range(_MOST_PASSES):
        gain = hartigan_pass(p, tolerance)
        if counters.head == counters.tail or (done and counters.rise - allowed > _PATIENCE * gain):
            break
    return bool(counters.rise + 1e-12 * counters.turnover < allowed)


@compiled()
def _try_swaps(
    p: Partition, rng: Generator, until: float, end: float, cooling: float, above: float, best: Floats
) -> float:
    """Swap until that much work is done. The temperature is `cooling` times the work left before `end`.

    `above` is the rise of the inertia since `best`; its new value is returned.
    """
    counters, k = p.counters[0], len(p.clusters) - 1
    spare = k
    while p.clusters[spare].size:
        spare -= 1
    while counters.work < until:
        counters.work += 200 + k
        unit = 0.0
        for label in range(k + 1):
            unit += p.clusters[label].inertia / k
        removed, split = _propose(p, rng, spare)
        if p.clusters[split].size < 2:
            continue
        allowed = -np.log(1 - rng.random()) * cooling * max(end - counters.work, 0.0) * unit
        kept = _swap(p, draw_point(p, split, rng.random()), spare, removed, allowed, _TOLERANCE * unit)
        if kept:
            above, spare = above + counters.rise, removed
        if kept and above < 0:
            above = 0.0
            for label in range(k):
                for column in range(best.shape[1]):
                    best[label, column] = p.means[label + (label >= spare), column]
        commit_or_undo(p, kept)
    return above


@compiled()
def _one_pass(p: Partition, labels: Ints, tolerance: float, done: int) -> bool:
    """One pass from these labels, after `done` of them. Says whether another is due."""
    if done == 0:
        fill(p, labels)
        for label in range(len(p.clusters) - 1):
            mark_changed(p, label)
    hartigan_pass(p, tolerance)
    due = p.counters[0].head < p.counters[0].tail and done < _MOST_PASSES
    if not due:
        commit_or_undo(p, YES)
    return bool(due)


class Chain:
    """One Markov chain. A cluster's rivals lie within `reach_factor` times its squared radius.

    `report` is given the work done since its last call, and may raise.
    """

    def __init__(
        self,
        rows: Floats,
        weights: Floats | float,
        k: int,
        reach_factor: float,
        report: Callable[[float], None],
    ) -> None:
        self._partition, self._k, self._report = empty_partition(rows, weights, k), k, report
        self._partition.counters["reach_factor"] = reach_factor

    @property
    def means(self) -> Floats:
        means: Floats = self._partition.means[self._partition.clusters["size"] > 0]
        return means

    def start(self, labels: Labels, inertia: float, final: bool) -> int:
        """Apply Hartigan's method to k non-empty clusters of about this inertia. Returns its passes."""
        tolerance, passes = (_FINAL_TOLERANCE if final else _TOLERANCE) * inertia / self._k, 0
        wide = labels.astype(np.int64)
        while _one_pass(self._partition, wide, tolerance, passes):
            self._report(0)
            passes += 1
        return passes + 1

    def anneal(self, rng: Generator, work: float, temperature: float) -> Floats:
        """The best means seen. The temperature, in units of a cluster's mean inertia, falls linearly to 0."""
        best, above, end = self.means, 0.0, self._work + work
        while (before := self._work) < end:
            until = min(before + _REPORT_WORK, end)
            above = _try_swaps(
                self._partition, rng, until, end - _COLD * work, temperature / work, above, best
            )
            self._report(self._work - before)
        return best

    @property
    def _work(self) -> float:
        return float(self._partition.counters["work"][0])
