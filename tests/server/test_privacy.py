"""What the page makes belongs to its browser, and what is deleted is gone."""

import random
import re
import time

import pytest

from descent_lab.store import bulk
from tests.conftest import open_client
from tests.support import Run, accepted, refused

GRADES = b"pupil,maths,art\nWilhelmina,1,2\nBo,2,2\nCy,8,9\nDi,9,9\n"
NETWORK = {"host": "0.0.0.0"}


class Visitor:
    """Sends what a browser's page does, or with `page=False` what a script does."""

    def __init__(self, client, page=True):
        self.client, self.headers = client, {}
        if page:
            cookie = client.get("/").headers["set-cookie"].partition(";")[0]
            client.cookies.clear()
            self.headers = {"Cookie": cookie, "Origin": "http://127.0.0.1"}

    def __getattr__(self, method):
        def send(*arguments, **options):
            answer = getattr(self.client, method)(*arguments, headers=self.headers, **options)
            self.client.cookies.clear()
            return answer

        return send

    def run_on_upload(self, table=GRADES, **settings):
        dataset = accepted(self.post("/api/datasets/upload", files={"file": ("grades.csv", table)}), 201)
        return Run.create(self, dataset=dataset["id"], k=2, **settings)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with open_client(tmp_path_factory.mktemp("network"), **NETWORK) as client:
        yield client


def calls(client, prefix):
    """Every call on a run or a dataset, with the examples that /docs shows. New routes join by themselves."""
    for path, methods in client.app.openapi()["paths"].items():
        for method, call in methods.items() if path.startswith(prefix) else ():
            content = call.get("requestBody", {}).get("content", {}).get("application/json", {})
            body = next(iter(content.get("examples", {}).values()), {}).get("value")
            required = [each for each in call["parameters"] if each["in"] == "query" and each["required"]]
            query = {each["name"]: each["schema"].get("examples", ["maths"])[0] for each in required}
            yield method, path, {"json": body, "params": query}


@pytest.mark.parametrize(
    "settings", [NETWORK, {"allow_origin": ["https://example.edu"]}, {"root_path": "/lab"}]
)
def test_others_follow_a_run_and_get_their_own_copy(tmp_path, settings):
    with open_client(tmp_path, **settings) as client:
        run = Run.create(Visitor(client), points=[1, 2, 8, 9], k=2)
        assert run.step()["editable"]
        for other in (Visitor(client), Visitor(client, page=False)):
            followed = Run(other, run.created)
            assert followed.get() == run.get() | {"editable": False}
            assert "fork" in refused(followed.send("step"), 403)
            refused(other.delete(run.path), 403)
            assert followed.fork().step()["editable"]
        assert run.client.delete(run.path).status_code == 204


def test_no_call_lets_a_follower_change_the_run(network):
    run, follower = Run.create(Visitor(network), example="blobs"), Visitor(network)
    before = run.converge(max_iterations=1)
    for method, path, request in calls(network, "/api/runs/{id}"):
        if method != "get":
            assert follower.request(method, path.format(id=run.id), **request).status_code < 500
    assert run.get() == before


@pytest.mark.parametrize("page", [True, False])
@pytest.mark.parametrize("saved", [False, True])
def test_no_call_gives_others_anything_of_an_uploaded_table(network, page, saved):
    owner, other = Visitor(network), Visitor(network, page)
    run = owner.run_on_upload()
    run.converge()
    if saved:
        file = {"file": owner.get(f"{run.path}/file").content}
        run = Run(owner, accepted(owner.post("/api/runs/open", files=file), 201))
    dataset = run.created["dataset"]
    tried = [
        other.request(method, path.format(id=id), **request)
        for prefix, id in [("/api/runs/{id}", run.id), ("/api/datasets/{id}", dataset)]
        for method, path, request in calls(network, prefix)
    ]
    tried += [other.post(f"/api/{call}", json={"dataset": dataset}) for call in ("runs", "fit", "sweep")]
    assert len(tried) > 40
    assert all("share link" in refused(answer, 403) for answer in tried)
    assert other.get(f"/runs/{run.id}").status_code == 403
    assert Run(other, accepted(run.send("share"), 201)).fork().labels() == run.labels()


def test_rest_and_a_plain_local_server_know_no_owners(network, client):
    with_cookie_jar, from_docs = Visitor(network), Visitor(network)
    del with_cookie_jar.headers["Origin"]
    from_docs.headers["Referer"] = "http://127.0.0.1/docs"
    for maker in (Visitor(network, page=False), with_cookie_jar, from_docs, Visitor(client)):
        run = maker.run_on_upload()
        assert Run(Visitor(maker.client), run.created).step()["step"] == 1


def test_a_browser_keeps_its_key_and_an_embed_sets_none(network):
    browser = Visitor(network)
    answer = browser.get("/lessons")
    assert answer.headers["set-cookie"].startswith(browser.headers["Cookie"])
    assert "HttpOnly" in answer.headers["set-cookie"]
    assert "private" in answer.headers["cache-control"]
    assert "set-cookie" not in browser.get("/embed/nothing").headers


def everything_in(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


def test_a_table_from_the_page_goes_with_its_last_run_from_every_file(tmp_path):
    with open_client(tmp_path) as client:
        browser, choose = Visitor(client), random.Random(0)
        tables = [GRADES.replace(b"maths", b"secret%03d" % n) + b"pupil%03d,5,5\n" % n for n in range(24)]
        runs = [browser.run_on_upload(table, name=f"title{n:03}") for n, table in enumerate(tables)]
        # In a mixed order, so that the runs share pages of the database.
        for _ in range(300):
            choose.choice(runs).points(add=[[choose.random(), 1]] * choose.choice([1, 1, 30, 400]))
        copies = [run.fork(step=run.get()["step"] // 2) for run in runs]
        left = set(range(len(runs)))
        for n in choose.sample(sorted(left), len(left)):
            browser.delete(runs[n].path)
            assert copies[n].get("points")["points"][0] == [1, 2]
            browser.delete(copies[n].path)
            left.remove(n)
            traces = re.findall(rb"(?:secret|pupil|title)(\d{3})", everything_in(tmp_path))
            assert set(map(int, traces)) == left


def test_an_upload_without_a_run_stays_if_it_came_over_rest_and_goes_after_a_day_if_not(
    tmp_path, monkeypatch
):
    with open_client(tmp_path) as client:
        over_rest = Visitor(client, page=False).run_on_upload()
        client.delete(over_rest.path)
        Visitor(client).post("/api/datasets/upload", files={"file": ("grades.csv", GRADES)})
        datasets = client.app.state.service.datasets
        bulk.recover(datasets)
        assert len(datasets.unused()) == 2
        later = time.time() + 2 * 86_400
        monkeypatch.setattr(time, "time", lambda: later)
        bulk.recover(datasets)
        assert [dataset for dataset, *_ in datasets.unused()] == [over_rest.created["dataset"]]
