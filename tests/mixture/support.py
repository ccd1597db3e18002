"""Driving the solver directly, and EM as a textbook gives it."""

import itertools

import numpy as np
from scipy.special import logsumexp, xlogy
from scipy.stats import multivariate_normal

from descent_lab.data.published import example_table
from descent_lab.model import no_progress
from descent_lab.solvers.driver import begin, iterate
from descent_lab.solvers.mixture.schema import MixtureSettings, MixtureStart
from descent_lab.solvers.mixture.solver import Mixture
from descent_lab.solvers.points import Points
from descent_lab.solvers.protocol import Status

FITTED_FORMS = ["full", "tied", "diag", "tied-diag", "spherical", "tied-spherical"]
FORMS = [*FITTED_FORMS, "fixed"]
SWITCHES = [{"equal_weights": a, "hard": b} for a, b in itertools.product([False, True], repeat=2)]
AS_KMEANS = {"covariance": "fixed", "equal_weights": True, "hard": True}
A = np.array([1.0, 2, 3, 11, 12, 13])


def as_rows(values):
    return np.asarray(values, dtype=float).reshape(len(values), -1)


def mixture(rows, weights=None, **settings):
    return Mixture(MixtureSettings(**settings), Points.of(as_rows(rows), weights))


def run(solver, iterations=1000, **start):
    """Every state, the start included."""
    first = begin(solver, MixtureStart(**{name: np.asarray(value).tolist() for name, value in start.items()}))
    return [first, *iterate(solver, first, iterations)]


def fit(rows, thorough=False, **settings):
    solver = mixture(rows, **settings)
    *_, last = iterate(solver, begin(solver, solver.search(thorough, no_progress)), 1000)
    assert last.status is Status.CONVERGED
    return solver, last


def assert_never_rises(states):
    values = [state.J for state in states[1:]]
    assert values == sorted(values, reverse=True)


def report(solver, state):
    return solver.report(solver.settings, state, solver.points.scaling)


def codes(state):
    return [note.code for note in state.notes]


def blobs(count, dims, k, seed=0, apart=2.0):
    """Overlapping, differently stretched and of different sizes."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(k, count, p=rng.dirichlet(np.full(k, 10)))
    stretches = np.eye(dims) + rng.normal(size=(k, dims, dims)) * 0.4 / dims**0.5
    noise = np.einsum("iab,ib->ia", stretches[labels], rng.normal(size=(count, dims)))
    return rng.normal(size=(k, dims))[labels] * apart + noise


def published(name):
    table = example_table(name)
    return np.column_stack([table.numbers(column.name) for column in table.columns if column.default])


def matrices(covariances, dims):
    return np.array([each if np.ndim(each) == 2 else np.eye(dims) * each for each in covariances])


def log_joint(rows, weights, means, covariances):
    parts = zip(weights, means, matrices(covariances, rows.shape[1]), strict=True)
    return np.column_stack([np.log(w) + multivariate_normal(m, c).logpdf(rows) for w, m, c in parts])


def e_step(joint, hard):
    if hard:
        return np.eye(joint.shape[1])[joint.argmax(axis=1)]
    return np.exp(joint - logsumexp(joint, axis=1, keepdims=True))


def bound_by_component(joint, shares):
    return (xlogy(shares, shares) - shares * joint).mean(axis=0)


def m_step(rows, shares, settings):
    (count, k), dims = shares.shape, rows.shape[1]
    sizes = shares.sum(axis=0)
    means = shares.T @ rows / sizes[:, None]
    covariances = np.array(
        [np.cov(rows.T, aweights=each, bias=True).reshape(dims, dims) for each in shares.T]
    )
    form = settings.covariance
    if "tied" in form:
        covariances[:] = np.average(covariances, axis=0, weights=sizes)
    if "diag" in form:
        covariances *= np.eye(dims)
    if "spherical" in form:
        covariances = np.array([np.trace(each) / dims * np.eye(dims) for each in covariances])
    if form == "fixed":
        covariances[:] = settings.variance * np.eye(dims)
    return np.full(k, 1 / k) if settings.equal_weights else sizes / count, means, covariances
