"""Reading a stored step: its components, its notes, its report, and whether it is sound."""

import math
from collections.abc import Iterator

import numpy as np

from descent_lab.model import Floats
from descent_lab.notes import Note
from descent_lab.solvers.clustering import is_array
from descent_lab.solvers.mixture import factors as stack
from descent_lab.solvers.mixture.components import Components
from descent_lab.solvers.mixture.family import Family
from descent_lab.solvers.mixture.faults import Fault
from descent_lab.solvers.mixture.schema import MixtureParams, MixtureReport, MixtureSettings
from descent_lab.solvers.mixture.spread import observations
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Phase, State
from descent_lab.solvers.scaling import LARGEST, Scaling

MixtureState = State[MixtureParams]

_NAMED = 5
_CURE = "Try a new start, a smaller k or a simpler covariance form."
_DEAD = f"has lost all its points, and with next to no weight it cannot win any back. {_CURE}"
_FLAT = (
    "has no width in some direction, as when its points all share one column's value, so the log-likelihood "
    "and BIC depend on the least width allowed."
)
_NOTES = {
    Fault.COLLAPSED: (
        "collapsed",
        f"has shrunk onto too few distinct points, so this fit and its log-likelihood mean little. {_CURE}",
    ),
    Fault.FLAT_GROUP: ("flat-group", f"{_FLAT} It stands apart in other directions too."),
    Fault.FLAT_SLICE: (
        "flat-slice",
        f"{_FLAT} Little else sets it apart. Leave out columns with few values, or try a spherical form.",
    ),
    Fault.COINCIDENT: (
        "coincident",
        "is nearly a copy of another, so in effect there are fewer than k. If they do not part, try a new "
        "start, a smaller k or, with the fixed form, a smaller variance.",
    ),
}


def current(params: MixtureParams) -> Components:
    return Components(params.weights, params.means, params.factors, params.residues)


def assigned(params: MixtureParams) -> Components | None:
    """The components that the responsibilities came from."""
    fields = (
        params.assigned_weights,
        params.assigned_means,
        params.assigned_factors,
        params.assigned_residues,
    )
    arrays = [field for field in fields if field is not None]
    return Components(*arrays) if len(arrays) == len(fields) else None


def notes(params: MixtureParams, scaling: Scaling) -> tuple[Note, ...]:
    found = list(_fault_notes(params)) if params.collapsed.any() else []
    with np.errstate(over="ignore"):
        widths = stack.deviations(params.factors) * scaling.scale
    if widths.max() > 1e154 or widths.min() < 1e-154:
        message = "Some covariances are beyond what a number can hold in the data's own units; rescale it."
        found.append(Note("covariance-out-of-range", message))
    return tuple(found)


def _fault_notes(params: MixtureParams) -> Iterator[Note]:
    dead = (params.collapsed == Fault.COLLAPSED) & (params.weights * params.sample_size < 0.5)
    kinds = [((params.collapsed == fault) & ~dead, *note) for fault, note in _NOTES.items()]
    for which, code, predicate in [(dead, "collapsed", _DEAD), *kinds]:
        numbers = [str(index + 1) for index in np.flatnonzero(which)]
        if numbers:
            named = ", ".join(numbers[:_NAMED]) + (", …" if len(numbers) > _NAMED else "")
            subject = f"Component {named}" if len(numbers) == 1 else f"Each of components {named}"
            yield Note(code, f"{subject} {predicate}")


def report(settings: MixtureSettings, state: MixtureState, scaling: Scaling) -> MixtureReport:
    params = state.params
    parameters = settings.free_parameters(params.means.shape[1])
    variance = (settings.variance or float(params.factors.flat[0] ** 2)) if settings.fixed else None
    return {
        "inertia": None if state.J is None else state.J * params.mass,
        "centroids": scaling.to_own(params.means),
        "sizes": params.sizes,
        "changed": params.changed,
        "assigned_centroids": None
        if params.assigned_means is None
        else scaling.to_own(params.assigned_means),
        "weights": params.weights,
        "covariances": own_covariances(settings, params.factors, scaling.scale, variance),
        "variance": variance,
        "log_likelihood": params.log_likelihood,
        "gap": None if state.J is None else max(state.J - params.objective, 0.0),
        "bic": settings.bic(params.means.shape[1], -params.log_likelihood / params.mass, params.sample_size),
        "parameters": parameters,
        "collapsed": np.flatnonzero(params.collapsed == Fault.COLLAPSED),
    }


def own_covariances(
    settings: MixtureSettings, factors: Floats, scale: Floats, fixed: float | None = None
) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        if fixed is None:
            own = stack.squared(factors * scale[:, None])
        else:
            own = np.full(factors.shape, fixed) * scale[:, None] * scale[:, None]
    if settings.shape == "full":
        return own
    is_round = settings.shape == "spherical" and (scale == scale[0]).all()
    return np.ascontiguousarray(own[:, 0, 0] if is_round else own[:, :, 0])


def weight_totals(points: Points) -> tuple[float | None, float | None]:
    return (None, None) if points.weights is None else (points.total_weight, observations(points))


def is_sound(state: MixtureState, family: Family) -> bool:
    params, k, count = state.params, family.settings.k, family.points.count
    before = assigned(params)
    was_assigned = state.phase in (Phase.ASSIGN, Phase.UPDATE)
    optional = (before, params.assigned_means, params.sizes, params.shares, params.entropy, state.J)
    return (
        all((value is not None) == was_assigned for value in optional)
        and (params.gain is not None) == (state.phase is Phase.UPDATE)
        and all(_is_allowed(each, family) for each in (current(params), before) if each is not None)
        and type(params.count) is int
        and params.count == count
        and all(_is_number(value) for value in (params.log_likelihood, params.objective))
        and all(value is None or _is_number(value) for value in (params.gain, params.entropy))
        and (params.total_weight, params.observations) == weight_totals(family.points)
        and (params.changed is None or (type(params.changed) is int and 0 <= params.changed <= count))
        and is_array(params.collapsed, np.int64, (k,), 0, max(Fault))
        and (params.sizes is None or is_array(params.sizes, np.int64, (k,), 0, count))
        and (params.shares is None or is_array(params.shares, np.float64, (k,), -1e308, 1e308))
    )


def _is_allowed(components: Components, family: Family) -> bool:
    k, dims, factors = family.settings.k, family.points.dims, components.factors
    if not (
        is_array(components.weights, np.float64, (k,), 0, 1)
        and abs(components.weights.sum() - 1) < 1e-9
        and is_array(components.means, np.float64, (k, dims), -LARGEST, LARGEST)
        and is_array(components.residues, np.float64, (k, dims), -LARGEST, LARGEST)
        and is_array(factors, np.float64, (k, dims, family.width), -1e151, 1e151)
        and (stack.diagonals(factors) > 1e-152).all()
    ):
        return False
    if family.settings.fixed:
        return bool((factors == factors.flat[0]).all())
    triangular = stack.is_diagonal(factors) or not np.triu(factors, 1).any()
    return triangular and bool(stack.widths(factors / family.floors).min() > 0.5)


def _is_number(value: object) -> bool:
    return type(value) is float and math.isfinite(value)
