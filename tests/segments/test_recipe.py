import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.segments.support import column, customers, rows_of, segmented, uploaded, uses
from tests.support import Run, accepted, refused

RECORDS = customers()
KNOWN = [record["Class"] for record in RECORDS]
REGION = {"columns": [{"name": "Region", "use": "category"}]}


def values(name, records=RECORDS):
    return np.array([record[name] for record in records], float)


def test_one_call_prepares_chooses_and_fits(client):
    state = segmented(client, RECORDS).created
    assert (state["status"], state["settings"]["k"]) == ("converged", 3)
    assert adjusted_rand_score(KNOWN, state["labels"]) > 0.98
    assert list(uses(state).values()) == ["ignore", "log", "number", "describe", "describe"]
    assert all(each["reason"] for each in state["recipe"]["columns"])


def test_J_and_the_centroids_are_those_of_the_recipe_done_by_hand(client):
    state = segmented(client, RECORDS, k=3, recipe=REGION).created
    shift, labels = column(state["recipe"], "Spend")["shift"], np.array(state["labels"])
    logs, north = np.log(values("Spend") + shift), np.array([r["Region"] == "North" for r in RECORDS])
    # A category of two levels is then one standardised column.
    rows = np.column_stack([logs, values("Days"), north])
    rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
    means = np.array([rows[labels == label].mean(axis=0) for label in range(3)])
    assert state["J"] == pytest.approx(np.square(rows - means[labels]).sum(axis=1).mean())
    first = dict(zip(state["columns"], state["centroids"][0], strict=True))
    assert first["Spend"] == pytest.approx(np.exp(logs[labels == 0].mean()) - shift)
    assert first["Region = North"] == pytest.approx(north[labels == 0].mean())


def test_a_recipe_can_be_sent_back_changed(client):
    before = segmented(client, RECORDS).created
    assert segmented(client, RECORDS, recipe=before["recipe"]).created["labels"] == before["labels"]
    column(before["recipe"], "Spend")["use"] = "number"
    after = segmented(client, RECORDS, k=3, recipe=before["recipe"]).created
    assert (column(after["recipe"], "Spend")["shift"], column(after["recipe"], "Spend")["reason"]) == (
        None,
        "Your choice.",
    )
    assert after["scale"][0] == pytest.approx(values("Spend").std())


def test_every_row_with_something_to_go_on_gets_a_segment(client):
    gappy = [RECORDS[0] | {"Spend": None}, RECORDS[1] | {"Spend": None, "Days": None}, *RECORDS[2:]]
    state = segmented(client, gappy, k=3).created
    assert [label is None for label in state["labels"][:3]] == [False, True, False]
    assert column(state["recipe"], "Spend")["fill"] == pytest.approx(np.median(values("Spend", RECORDS[2:])))
    strict = {"columns": [{"name": "Spend", "use": "log", "gaps": "leave-out"}]}
    state = segmented(client, gappy, k=3, recipe=strict).created
    assert (state["clustered_rows"], state["labels"][0] is None) == (598, False)


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_an_extreme_row_is_left_out_and_labelled_afterwards(client, method):
    typo = [*RECORDS[:5], RECORDS[5] | {"Days": 300_000}, *RECORDS[6:]]
    run = segmented(client, typo, k=3, method=method)
    assert run.created["recipe"]["left_out"] == [5]
    assert adjusted_rand_score(KNOWN, run.created["labels"]) > 0.97
    assert rows_of(client.get(f"{run.path}/export"))[5]["cluster"] == str(run.created["labels"][5])
    assert run.points(remove=[0, 9])["recipe"]["left_out"] == [4]
    assert run.points(remove=[4])["recipe"]["left_out"] == []


def test_rows_of_length_1_cluster_by_direction(client):
    rng = np.random.default_rng(0)
    rows = (np.eye(3)[np.arange(150) % 3] + rng.normal(0, 0.05, (150, 3))) * rng.lognormal(0, 2, (150, 1))
    run = segmented(client, rows.tolist(), recipe={"unit_length": True})
    assert adjusted_rand_score(np.arange(150) % 3, run.created["labels"]) == 1
    assert np.linalg.norm(run.get("points")["points"], axis=1) == pytest.approx(1)
    assert run.predict(points=(1e6 * rows[:3]).tolist())["labels"] == run.created["labels"][:3]


@pytest.mark.parametrize("call", ["fit", "segment"])
def test_whole_weights_give_what_repeating_the_rows_gives(client, call):
    few = [{"Spend": r["Spend"], "Days": r["Days"]} for r in RECORDS[:90]]
    counts = np.random.default_rng(0).integers(0, 5, 90).tolist()
    weighted = [record | {"Count": count} for record, count in zip(few, counts, strict=True)]
    repeated = [record for record, count in zip(few, counts, strict=True) for _ in range(count)]
    one, other = (
        accepted(client.post(f"/api/{call}", json={"k": 3, "standardize": True, **body}), 201)
        for body in ({"points": weighted, "weight": "Count"}, {"points": repeated})
    )
    assert (one["columns"], one["J"]) == (["Spend", "Days"], pytest.approx(other["J"]))
    assert np.array(sorted(one["centroids"])) == pytest.approx(np.array(sorted(other["centroids"])))
    run = Run(client, one)
    assert run.points(add=[[5, 5]])["clustered_rows"] == 91
    assert Run(client, accepted(run.send("share"), 201)).get()["settings"]["weight"] == "Count"


def test_steps_shares_and_new_runs_follow_the_recipe(client):
    dataset = uploaded(client, RECORDS)
    state = accepted(client.post("/api/segment", json={"dataset": dataset, "recipe": REGION, "k": 3}), 201)
    run = Run(client, state)
    share = Run(client, accepted(run.send("share"), 201))
    assert share.labels() == run.labels()
    assert list(uses(share.get())) == ["Spend", "Days", "Region"]
    again = Run.create(client, dataset=dataset, **state["settings"])
    again.init(centroids=state["centroids"])
    assert again.converge()["J"] == pytest.approx(state["J"])
    assert again.settings(columns=["Days"])["recipe"] is None


def test_a_plot_of_logged_columns_has_each_centroid_at_its_points_mean(client):
    run = segmented(client, RECORDS)
    for query in ({}, {"pca": True}):
        plane = run.get("projection", **query)
        plotted = np.frombuffer(
            client.get(f"{run.path}/projection", params=query | {"format": "binary"}).content
        )
        spend, days = run.created["centroids"][0]
        place = plane["basis"] @ (np.array([np.log10(spend + plane["shift"][0]), days]) - plane["origin"])
        assert place == pytest.approx(plotted.reshape(2, -1)[:, np.array(run.labels()) == 0].mean(axis=1))


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"columns": ["Spent"]}, "'Spent'"),
        ({"recipe": {"columns": [{"name": "Region", "use": "log"}]}}, "'Region'"),
        ({"recipe": {"columns": [{"name": n, "use": "describe"} for n in ("Spend", "Days")]}}, "No column"),
        ({"recipe": {"left_out": [30]}}, "row 30"),
        ({"recipe": {"left_out": list(range(30))}}, "0 different rows"),
        ({"k": 31}, "too few for 31"),
        ({"k": 2, "k_max": 5}, "k_max"),
        ({"weight": "Days", "columns": ["Days"]}, "weights"),
        ({"points": [[1, 2], [3, -1]], "weight": "y"}, "row 2"),
        ({"points": []}, "no rows"),
    ],
)
def test_refusals_name_the_cause(client, body, named):
    assert named in refused(client.post("/api/segment", json={"points": RECORDS[:30]} | body), 422)


def test_gains_and_losses_with_long_tails_are_cut_into_segments_of_useful_size(client):
    state = segmented(client, np.random.default_rng(0).standard_t(1.2, (1_000, 2)).tolist()).created
    assert (set(uses(state).values()), min(state["sizes"]) >= 80) == ({"log"}, True)
