"""The search behind `fit`."""

import numpy as np
import pytest

from descent_lab.api.scheduler import LIGHT, MEDIUM
from descent_lab.errors import Cancelled
from descent_lab.model import no_progress
from descent_lab.solvers.fit import best_fit
from descent_lab.solvers.mixture.schema import MixtureSettings
from descent_lab.solvers.mixture.solver import Mixture
from tests.mixture.support import AS_KMEANS, FORMS, blobs, codes, fit, mixture, published, report, run


# From the BIC tables in mclust's reference pages, and the best of Rmixmod, EMCluster and mixtools.
@pytest.mark.parametrize(
    ("name", "form", "parameters", "log_likelihood"),
    [
        ("faithful", "tied-spherical", 9, -1663.6244),
        ("faithful", "spherical", 11, -1637.4671),
        ("faithful", "diag", 14, -1127.0075),
        ("faithful", "tied", 11, -1126.3261),
        ("iris", "tied-diag", 18, -361.4255),
        ("iris", "full", 44, -180.1855),
    ],
)
def test_it_reaches_published_optima(name, form, parameters, log_likelihood):
    solver, last = fit(published(name), k=3, covariance=form)
    assert (last.notes, report(solver, last)["parameters"]) == ((), parameters)
    assert last.params.log_likelihood > log_likelihood - 0.01


def test_the_start_does_not_follow_the_units():
    rows = np.array([(x, y) for x in range(0, 10_000, 1000) for y in (0, 0.1, 5, 5.1)])
    _, last = fit(rows, k=2)
    np.testing.assert_allclose(np.sort(last.params.means[:, 1]), [0.05, 5.05])


def test_a_sound_fit_beats_a_collapsed_one_of_higher_likelihood():
    rows = np.concatenate([blobs(60, 1, 1), blobs(60, 1, 1, seed=1) + 8, [[17.0]]])
    spike = run(mixture(rows, k=3), centroids=[0, 8, 17], covariances=[1, 1, 0.01])[-1]
    _, last = fit(rows, k=3)
    assert (codes(spike), codes(last)) == (["collapsed"], [])
    assert spike.params.log_likelihood > last.params.log_likelihood


@pytest.mark.parametrize("seed", range(3))
def test_points_that_line_up_by_chance_do_not_become_a_component(seed):
    rng = np.random.default_rng(seed)
    rows = np.repeat(np.indices((3, 3)).reshape(2, -1).T * 10.0, 40, axis=0) + rng.normal(size=(360, 2))
    assert report(*fit(rows, k=9))["bic"] < report(*fit(rows, k=10))["bic"]


def test_a_few_tight_points_apart_from_the_rest_do():
    rows = np.concatenate([blobs(100, 1, 1), [[15.0], [15.01], [15.03]]])
    assert sorted(fit(rows, k=2)[1].params.sizes) == [3, 100]


def test_where_every_fit_collapses_it_says_so():
    assert codes(fit([1, 1, 5, 5], k=2)[1]) == ["collapsed"]


def test_a_sample_finds_every_cluster_of_a_large_set():
    rng = np.random.default_rng(0)
    centres = np.indices((4, 3)).reshape(2, -1).T * 7.0
    rows = rng.choice(centres, 120_000, p=np.arange(1, 13) / 78) + rng.normal(size=(120_000, 2))
    _, last = fit(rows, k=12)
    assert np.linalg.norm(last.params.means - centres[:, None], axis=2).min(axis=1).max() < 0.1


@pytest.mark.parametrize(
    "settings", [{"covariance": form, "hard": True} for form in FORMS] + [AS_KMEANS], ids=str
)
def test_it_is_no_worse_than_a_single_run(settings):
    rows = blobs(200, 2, 3)
    assert fit(rows, k=3, **settings)[1].J <= run(mixture(rows, k=3, **settings))[-1].J + 1e-9


def test_a_seed_gives_one_answer():
    rows = blobs(200, 2, 2)
    np.testing.assert_equal(*(report(*fit(rows, k=2, seed=5)) for _ in range(2)))


def test_it_reports_progress_and_can_be_cancelled():
    shares = []

    def progress(done, doing):
        shares.append(done)
        if len(shares) == 50:
            raise Cancelled

    with pytest.raises(Cancelled):
        mixture(blobs(300, 2, 3), k=3).search(True, progress)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] < 1


def test_a_start_and_a_slice_can_be_cancelled():
    def cancel(done, doing):
        raise Cancelled

    solver = mixture(blobs(300, 2, 3), k=3)
    assigned = run(solver, 1)[1]
    with pytest.raises(Cancelled):
        solver.init(solver.start_type(), cancel)
    with pytest.raises(Cancelled):
        solver.slice(assigned, cancel)


def test_full_covariances_of_wide_data_count_as_heavy_work():
    def work(form, rows, dims):
        return Mixture.work(MixtureSettings(covariance=form), rows, dims)

    assert work("full", 150, 4) < LIGHT < work("diag", 1000, 768) < MEDIUM < work("full", 1000, 768)


@pytest.mark.parametrize("form", ["full", "tied"])
def test_a_few_far_rows_do_not_put_the_default_above_a_single_start(form):
    rng = np.random.default_rng(0)
    rows = rng.choice(rng.normal(size=(3, 4)) * 10, 60_000) + rng.normal(size=(60_000, 4))
    rows[:12] += rng.normal(size=(12, 4)) * 3000
    solver = mixture(rows, k=4, covariance=form)
    single, default = (best_fit(solver, effort, no_progress) for effort in ("single", "default"))
    assert default.comparable
    assert not single.comparable or default.J <= single.J + 1e-9
    assert np.sort(default.end.params.sizes)[1] > 19_000 or form == "tied"
