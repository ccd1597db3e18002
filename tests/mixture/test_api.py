"""Mixtures over REST: starts, edits, changes of settings, and the views."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.mixture.support import AS_KMEANS, FORMS, A, blobs, e_step, log_joint, matrices, published
from tests.support import Run, accepted, refused

ROWS = blobs(300, 2, 3) * [3, 1.5]
FIELDS = ("weights", "centroids", "covariances")


def started(client, rows=ROWS, **settings):
    run = Run.create(client, **{"method": "mixture", "points": np.asarray(rows).tolist(), "k": 3, **settings})
    run.init()
    return run


def parameters(state):
    return [np.array(state[name]) for name in FIELDS]


def note_codes(state):
    return [note["code"] for note in state["notes"]]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_reported_parameters_are_in_the_datas_units_and_can_be_given_back(client, form, standardize):
    run = started(client, covariance=form, standardize=standardize)
    state = run.converge(max_iterations=3)
    shape = (2, 2) if form in ("full", "tied") else (2,) if standardize or "diag" in form else ()
    assert np.shape(state["covariances"]) == (3, *shape)
    assert (state["variance"] is not None) == (form == "fixed")
    joint = log_joint(ROWS, *parameters(state)) + standardize * np.log(ROWS.std(axis=0)).sum()
    assert state["log_likelihood"] == pytest.approx(np.logaddexp.reduce(joint, axis=1).sum())
    assert_allclose(run.predict(points=ROWS.tolist())["probabilities"], e_step(joint, False), atol=1e-10)
    again = run.init(**{name: state[name] for name in FIELDS})
    assert (again["notes"], again["J"]) == ([], None)
    assert again["log_likelihood"] == pytest.approx(state["log_likelihood"], rel=1e-12)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"weights": [0.5, 0.5]}, "2 weights"),
        ({"weights": [0.5, 0.6, 0.2]}, "add up to 1"),
        ({"weights": [1.5, -0.25, -0.25]}, "positive"),
        ({"weights": [1e308] * 3}, "add up to 1"),
        ({"covariances": []}, "do not fit"),
        ({"covariances": [[1, 1], [1], [1, 1]]}, "do not fit"),
        ({"covariances": [1, 0, 1]}, "not positive"),
        ({"covariances": [1e308] * 3}, "too wide"),
        ({"covariances": [[[1, 0.5], [0, 1]]] * 3}, "not symmetric"),
        ({"covariances": [[[1, 2], [2, 1]]] * 3}, "not positive definite"),
        ({"covariances": [[[1e-300, 1e300], [1e300, 1e-300]]] * 3}, "not positive definite"),
        ({"start": "random"}, "only one of"),
        ({"centroids": None, "weights": [0.2, 0.3, 0.5]}, "give centroids too"),
    ],
)
def test_a_bad_start_is_refused_and_changes_nothing(client, given, cause):
    run = started(client)
    before = run.get()
    assert cause in refused(run.send("init", **{"centroids": ROWS[:3].tolist(), **given}), 422)
    assert run.get() == before


def test_a_start_outside_the_form_is_adjusted_with_a_note(client):
    run = started(client, covariance="tied-diag", equal_weights=True)
    state = run.init(centroids=ROWS[:3].tolist(), weights=[0.5, 0.25, 0.25], covariances=[2, 4, 4])
    assert note_codes(state) == ["start-adjusted"] * 2
    assert_allclose(state["covariances"], 3)


def test_edits_and_settings_keep_weights_and_covariances(client):
    run = started(client)
    before = run.converge(max_iterations=5)
    for after in (run.points(add=[[0, 0]]), run.settings(standardize=True), run.settings(hard=True)):
        assert (after["next"], after["J"]) == ("assign", None)
        for ours, theirs in zip(parameters(after), parameters(before), strict=True):
            assert_allclose(ours, theirs, rtol=1e-12)
    variances = np.diagonal(before["covariances"], axis1=1, axis2=2)
    assert_allclose(run.settings(covariance="diag")["covariances"], variances)
    assert_allclose(run.settings(covariance="tied-diag")["covariances"], [before["weights"] @ variances] * 3)
    assert run.settings(covariance="fixed", variance=0.3, standardize=False)["covariances"] == [0.3] * 3


@pytest.mark.parametrize("form", ["full", "tied-diag", "fixed"])
def test_a_run_can_grow_from_no_points_and_shrink_to_none(client, form):
    run = Run.create(client, method="mixture", points=[], k=2, covariance=form)
    assert run.points(add=[[0, 0], [4, 1]])["next"] == "init"
    assert ("collapsed" in note_codes(run.converge())) == (form != "fixed")
    run.points(add=[[0, 1], [1, 0], [1, 1.5], [5, 1], [4, 2], [5, 2.5]])
    end = run.converge()
    assert (end["sizes"], end["collapsed"]) == ([4, 4], [])
    assert run.points(remove=list(range(8)))["next"] == "init"


def test_the_memory_limit_is_a_413(client):
    body = {"method": "mixture", "points": np.eye(300).tolist(), "k": 100}
    assert "lower k" in refused(client.post("/api/fit", json=body), 413)


def test_an_edit_gives_a_dead_component_another_chance(client):
    run = started(client, A * 1000, k=2)
    run.init(centroids=[0, 1], covariances=[1, 1])
    assert run.converge()["weights"] == [0, 1]
    assert min(run.points(add=[[2000]])["weights"]) > 0.1


def test_a_k_means_run_becomes_the_start_of_a_mixture(client):
    kmeans = started(client, method="kmeans")
    end, labels = kmeans.converge(), np.array(kmeans.labels())
    start = kmeans.fork(method="mixture").get()
    assert (start["centroids"], start["next"]) == (end["centroids"], "assign")
    assert_allclose(start["weights"], np.array(end["sizes"]) / 300)
    assert_allclose(start["covariances"], [np.cov(ROWS[labels == c].T, bias=True) for c in range(3)])
    assert kmeans.fork(method="mixture", **AS_KMEANS).converge()["centroids"] == end["centroids"]


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_the_slices_surrogate_touches_from_above_and_is_lowest_at_the_update(client, form, hard):
    run = started(client, covariance=form, hard=hard)
    run.init(start="kmeans++")
    assigned, cut = run.assign(), run.get("slice")
    objective, surrogate = (np.array(cut[name], dtype=float) for name in ("objective", "surrogate"))
    here, there = cut["t"].index(0), cut["t"].index(cut["minimum"])
    assert_allclose([objective[here], surrogate[here]], assigned["J"], rtol=1e-12)
    assert not (objective > surrogate).any()
    assert np.nanargmin(surrogate) == there
    assert_allclose([surrogate[there], objective[there]], [run.update()["J"], run.assign()["J"]], rtol=1e-12)


def test_the_e_step_closes_the_gap_and_the_m_step_opens_it(client):
    run = started(client)
    run.converge(max_iterations=3)
    history = [entry for entry in run.get("objective")["history"] if entry["J"] is not None]
    gaps = [entry["J"] - entry["objective"] for entry in history]
    assert gaps[::2] == [0, 0, 0]
    assert min(gaps[1::2]) > 0
    assert run.get()["gap"] == gaps[-1]


def test_explain_and_blend_agree_with_the_densities(client):
    run = started(client)
    state = run.assign()
    joint = log_joint(ROWS, *parameters(state))
    shares, worked = e_step(joint, False), run.get("explain", row=7)
    assert_allclose(np.log(worked["weights"]) + worked["log_densities"], joint[7])
    assert_allclose(worked["responsibilities"], shares[7], atol=1e-12)
    assert worked["label"] == worked["nearest"] == joint[7].argmax()
    run.update()
    mixed = client.get(f"{run.path}/blend", params={"palette": "ff0000,00ff00,0000ff"}).content
    assert_allclose(np.frombuffer(mixed, np.uint8).reshape(-1, 3), shares * 255, atol=0.5001)


@pytest.mark.parametrize("scale", [1e300, 1e-300])
def test_standardised_extremes_fit_and_say_what_cannot_be_shown(client, scale):
    state = started(client, A * scale, k=2, standardize=True).converge()
    assert_allclose(np.sort(np.ravel(state["centroids"])) / scale, [2, 12])
    assert note_codes(state) == ["covariance-out-of-range"]


def test_fit_and_a_saved_run(client):
    body = {"method": "mixture", "points": published("faithful").tolist(), "k": 2}
    state = accepted(client.post("/api/fit", json=body), 201)
    assert state["log_likelihood"] == pytest.approx(-1130.264, abs=1e-3)
    saved = client.get(f"/api/runs/{state['id']}/file").content
    opened = accepted(client.post("/api/runs/open", files={"file": ("run", saved)}), 201)
    assert_allclose(matrices(opened["covariances"], 2), state["covariances"], rtol=0)
