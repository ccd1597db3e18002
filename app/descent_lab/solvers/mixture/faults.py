"""Degenerate and spurious components, which a high likelihood can hide (McLachlan and Peel, 2000)."""

import math
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from descent_lab.model import Floats, Ints
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.em import EM
from descent_lab.solvers.mixture.expectation import Expectation
from descent_lab.solvers.mixture.family import Family
from descent_lab.solvers.points import Points

# A component has plenty of points when it has this many times the fewest that its covariance needs.
_PLENTY = 2
# Distinct points are counted among at most so many of a component's rows.
_COUNTED = 4096
# Two components stand apart when their means are this many standard deviations from each other.
_APART = 4.0
# They coincide when their means are this close, and their widths differ by less than this share.
_SAME_MEAN, _SAME_WIDTH = 0.2, 0.05
# A stray value lies this many times farther from its column's median than the values before it.
_STRAY = 1e3
# A sliver has under this many times the fewest points that its covariance needs.
SLIVER_POINTS = 3
# It has under this share of its host's width, and lies within so many σ of the host's typical radius.
_THIN, _INSIDE = 0.1, 3


class Fault(IntEnum):
    """The numbers are stored with each step."""

    NONE = 0
    COLLAPSED = 1
    # Plenty of distinct points with no width in some direction: a cluster in its own right, or one that
    # nothing but this lack of width sets apart from its neighbours.
    FLAT_GROUP = 2
    FLAT_SLICE = 3
    COINCIDENT = 4


def faults_of(em: EM, at: Expectation) -> Ints:
    fit, family = at.components, em.family
    starved, flatness = em.is_starved(at), family.flatness(fit)
    faults = starved * np.int64(Fault.COLLAPSED)
    flat = np.flatnonzero((flatness > 0) & ~starved).tolist()
    if flat:
        widened = family.widened(fit.factors)
        for index in flat:
            if flatness[index] >= family.rank or not _has_plenty(family, at, index):
                faults[index] = Fault.COLLAPSED
            elif _stands_apart(family, fit, widened, index):
                faults[index] = Fault.FLAT_GROUP
            else:
                faults[index] = Fault.FLAT_SLICE
    # Hard components split the points between them however alike they are.
    if not em.settings.hard:
        faults[_coincide(fit, faults != Fault.COLLAPSED.value)] = Fault.COINCIDENT.value
    return faults


def needs_reviving(faults: Ints) -> NDArray[np.bool_]:
    """Which components are too thin to take in other points, should the data or the settings change."""
    return np.isin(faults, (Fault.COLLAPSED, Fault.FLAT_GROUP, Fault.FLAT_SLICE))


def stretched(family: Family, at: Expectation) -> int:
    """How many components escape collapsing onto a stray value only by spanning a whole cluster as well."""
    if family.fewest_points == 1:
        return 0
    strays = np.bincount(at.labels[family.points.derived(stray_rows)], minlength=len(at.sizes))
    return int(np.count_nonzero((strays > 0) & (strays < at.sizes)))


def has_sliver(family: Family, at: Expectation) -> bool:
    """Whether a component is a spurious maximiser: a few points that line up inside a far wider one.

    Any cloud holds such chance maxima, and a search that looks hard enough will find them.
    """
    few = np.flatnonzero(at.moments.counts < SLIVER_POINTS * family.fewest_points * family.point_weight)
    if family.fewest_points == 1 or not len(few):
        return False
    fit = at.components
    whiteners = fit.inverses
    for index in few:
        distances = np.linalg.norm(stack.apply(whiteners, fit.means[index] - fit.means), axis=1)
        around = distances < math.sqrt(family.points.dims) + _INSIDE
        # The Frobenius norm bounds how much wider a host is, which mostly spares an SVD.
        wider = np.linalg.norm(stack.times(whiteners[[index]], fit.factors[around]), axis=(1, 2))
        hosts = whiteners[around][wider > 1 / _THIN]
        if len(hosts) and (stack.widths(stack.times(hosts, fit.factors[[index]])) < _THIN).any():
            return True
    return False


def stray_rows(points: Points) -> Ints:
    """The rows with a value such as 99999999 for "missing"."""
    stray = np.zeros(points.count, np.bool_)
    for index in range(points.dims):
        values = np.unique(column := points.column(index))
        median = values[len(values) // 2]
        outer = np.sort(np.abs(values - median))[max(2, len(values) // 2) :]
        leaps = np.flatnonzero(outer[1:] > _STRAY * outer[:-1])
        if len(leaps):
            stray |= np.abs(column - median) > outer[leaps[0]]
    return np.flatnonzero(stray)


def _has_plenty(family: Family, at: Expectation, index: int) -> bool:
    """Whether the covariance rests on so many distinct points that it cannot be flat for want of them."""
    if family.settings.tied:
        enough = _PLENTY * (family.settings.k + family.rank)
        return family.points.distinct(enough) == enough
    enough, members = _PLENTY * family.fewest_points, np.flatnonzero(at.labels == index)
    counted = members[:: 1 + len(members) // _COUNTED]
    return len(counted) >= enough and family.points.take(counted).distinct(enough) == enough


def _stands_apart(family: Family, fit: Components, widened: Floats, index: int) -> bool:
    """Whether, flat directions aside, it is far from every component that lies outside its own plane."""
    offsets = fit.means - fit.means[index]
    between = stack.blended(widened, widened[[index]])
    near = np.linalg.norm(stack.solve(between, offsets), axis=1) < _APART
    own = fit.factors[[index]]
    both = stack.blended(stack.blended(fit.factors[near], own), stack.lines(offsets[near], own))
    return bool((family.flat_directions(both) >= family.flat_directions(own)).all())


def _coincide(fit: Components, among: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which of these components are near-copies of another."""
    found = np.zeros_like(among)
    # Copies have nearly the same height and, along one column, nearly the same mean: few pairs are left.
    first, reach = fit.means[:, 0], _SAME_MEAN * stack.deviations(fit.factors)[:, :1]
    alike = np.abs(fit.log_peaks - fit.log_peaks[:, None]) < _SAME_WIDTH * fit.means.shape[1]
    alike &= np.abs(first - first[:, None]) < reach
    if np.count_nonzero(alike) <= len(among):
        return found
    pairs = np.triu(alike & among & among[:, None], 1)
    for index in np.flatnonzero(pairs.any(axis=1)):
        whitener = fit.inverses[[index]]
        others = np.flatnonzero(pairs[index])
        with np.errstate(over="ignore"):
            distances = np.linalg.norm(stack.apply(whitener, fit.means[others] - fit.means[index]), axis=1)
        if len(others := others[distances < _SAME_MEAN]):
            ratios = stack.widths(stack.times(whitener, fit.factors[others]))
            copies = others[(np.abs(ratios - 1) < _SAME_WIDTH).all(axis=1)]
            found[copies] = True
            found[index] |= len(copies) > 0
    return found
