"""A walk from one local optimum to the next: found a cluster, dissolve another, settle, and keep or undo."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from descent_lab.model import Floats, Ints, Labels
from descent_lab.solvers.kernels.compiled import compiled
from descent_lab.solvers.kmeans.search.hartigan import announce, dissolve, far_point, heirs, loss, sweep
from descent_lab.solvers.kmeans.search.partition import (
    NO,
    YES,
    Partition,
    close,
    empty_partition,
    fill,
    inner,
    move,
    publish,
)

# In units of a cluster's mean inertia: the gain that is too small to pass on to the neighbours.
_TOLERANCE = 1e-3
_FINAL_TOLERANCE = 1e-7
# A swap is given up once it is this many of its last sweep's gains short.
_PATIENCE = 3
_MOST_SWEEPS = 300
# The work between two reports of progress.
_STINT = 2e7


@inner()
def _tournament(p: Partition, rng: Generator, spare: int, by_loss: bool) -> int:
    """The least useful, or else the widest, of 1 to k random clusters."""
    k, winner, best = len(p.clusters) - 1, 0, -np.inf
    for _ in range(int(k ** rng.random() + 0.5)):
        label = int(rng.random() * k)
        label += label >= spare
        score = -loss(p, label) if by_loss else p.clusters[label].inertia
        if score > best:
            winner, best = label, score
    return winner


@inner()
def _propose(p: Partition, rng: Generator, spare: int) -> tuple[int, int]:
    """A cluster to dissolve and one to split: anywhere, or else neighbours or the same."""
    if rng.random() < 0.5:
        return _tournament(p, rng, spare, YES), _tournament(p, rng, spare, NO)
    doomed = int(rng.random() * (len(p.clusters) - 1))
    doomed += doomed >= spare
    neighbours = heirs(p, doomed)
    choice = int(rng.random() * (neighbours + 1))
    return doomed, p.rivals[choice] if choice < neighbours else doomed


@inner()
def _swap(p: Partition, point: int, spare: int, doomed: int, allowed: float, tolerance: float) -> bool:
    """Say whether the swap raises the inertia by less than is allowed. It is left for `close`."""
    ledger = p.ledger[0]
    announce(p, p.points[point].label)
    move(p, point, spare, YES)
    publish(p, spare)
    announce(p, spare)
    dissolve(p, doomed)
    for done in range(_MOST_SWEEPS):
        gain = sweep(p, tolerance)
        if ledger.head == ledger.tail or (done and ledger.rise - allowed > _PATIENCE * gain):
            break
    return bool(ledger.rise + 1e-12 * ledger.turnover < allowed)


@compiled()
def _wander(p: Partition, rng: Generator, until: float, heat: float, above: float, best: Floats) -> float:
    """Swap until that much work is done. `above` is the rise since `best`; its new value is returned."""
    ledger, k = p.ledger[0], len(p.clusters) - 1
    spare = k
    while p.clusters[spare].size:
        spare -= 1
    while ledger.work < until:
        ledger.work += 200 + k
        unit = 0.0
        for label in range(k + 1):
            unit += p.clusters[label].inertia / k
        doomed, host = _propose(p, rng, spare)
        if p.clusters[host].size < 2:
            continue
        allowed = -np.log(1 - rng.random()) * heat * unit
        kept = _swap(p, far_point(p, host, rng.random()), spare, doomed, allowed, _TOLERANCE * unit)
        if kept:
            above, spare = above + ledger.rise, doomed
        if kept and above < 0:
            above = 0.0
            for label in range(k):
                for column in range(best.shape[1]):
                    best[label, column] = p.means[label + (label >= spare), column]
        close(p, kept)
    return above


@compiled()
def _relax_once(p: Partition, labels: Ints, tolerance: float, done: int) -> bool:
    """One sweep from these labels, after `done` of them. Says whether another is due."""
    if done == 0:
        fill(p, labels)
        for label in range(len(p.clusters) - 1):
            announce(p, label)
    sweep(p, tolerance)
    due = p.ledger[0].head < p.ledger[0].tail and done < _MOST_SWEEPS
    if not due:
        close(p, YES)
    return bool(due)


class Walk:
    """A cluster heeds the means whose squared distance is within `sight` times its squared radius.

    `report` hears of each stint of work, and may raise.
    """

    def __init__(self, rows: Floats, k: int, sight: float, report: Callable[[float], None]) -> None:
        self._partition, self._k, self._report = empty_partition(rows, k), k, report
        self._partition.ledger["sight"] = sight

    @property
    def means(self) -> Floats:
        means: Floats = self._partition.means[self._partition.clusters["size"] > 0]
        return means

    def start(self, labels: Labels, inertia: float, final: bool) -> int:
        """Relax k clusters of about this inertia, none of them empty. Returns the sweeps that it took."""
        tolerance, sweeps = (_FINAL_TOLERANCE if final else _TOLERANCE) * inertia / self._k, 0
        wide = labels.astype(np.int64)
        while _relax_once(self._partition, wide, tolerance, sweeps):
            self._report(0)
            sweeps += 1
        return sweeps + 1

    def anneal(self, rng: Generator, work: float, heat: float) -> Floats:
        """The best means seen. Swaps that cost about `heat` times a cluster's inertia pass at first."""
        best, above, began = self.means, 0.0, self._work
        stint = min(_STINT, work / 8)
        while (spent := self._work - began) < work:
            cooled = heat * max(0, 1 - (spent + stint) / work)
            above = _wander(self._partition, rng, self._work + stint, cooled, above, best)
            self._report(self._work - began - spent)
        return best

    @property
    def _work(self) -> float:
        return float(self._partition.ledger["work"][0])
