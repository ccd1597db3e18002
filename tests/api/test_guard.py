"""Host and Origin checks, security headers and the path prefix."""

import re

import pytest

from tests.conftest import open_client
from tests.support import Run, accepted, refused

NEW_RUN = {"points": [1, 2, 3]}


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "[::1]", "LOCALHOST"])
def test_loopback_names_are_served(client, host):
    assert accepted(client.get("/api/health", headers={"Host": host}))["loopback"]


@pytest.mark.parametrize("host", ["site.example", "localhost.site.example:80", "127.0.0.1.site.example", ""])
def test_a_foreign_host_is_refused_on_loopback(client, host):
    assert "localhost" in refused(client.get("/api/health", headers={"Host": host}), 403)


@pytest.mark.parametrize("origin", ["https://site.example", "null", "http://127.0.0.1:9", "http://localhost"])
def test_a_write_from_a_foreign_origin_is_refused(client, origin):
    run, headers = Run.create(client, **NEW_RUN), {"Origin": origin}
    assert "--allow-origin" in refused(client.post(f"{run.path}/step", headers=headers), 403)
    refused(client.delete(run.path, headers=headers), 403)
    assert "access-control-allow-origin" not in client.get(run.path, headers=headers).headers
    assert accepted(client.post(f"{run.path}/step", headers={"Origin": "http://127.0.0.1"}))["step"] == 1


def test_on_a_network_any_host_is_served_but_origins_are_still_checked(tmp_path):
    with open_client(tmp_path, host="0.0.0.0") as client:
        own = {"Host": "lab.example:8000", "Origin": "http://lab.example:8000"}
        accepted(client.post("/api/runs", json=NEW_RUN, headers=own), 201)
        refused(client.post("/api/runs", json=NEW_RUN, headers=own | {"Origin": "http://site.example"}), 403)


def test_an_allowed_origin_may_write_and_be_the_host(tmp_path):
    with open_client(tmp_path, allow_origin=["https://Course.example/"]) as client:
        headers = {"Origin": "https://course.example"}
        answer = client.post("/api/runs", json=NEW_RUN, headers=headers)
        assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (201, headers["Origin"])
        accepted(client.get("/api/health", headers={"Host": "course.example"}))


def test_only_the_embed_page_may_be_framed(client):
    run = Run.create(client, **NEW_RUN)
    for path in ("/", "/docs", f"/runs/{run.id}", run.path, "/api/nothing"):
        assert "frame-ancestors 'none'" in client.get(path).headers["content-security-policy"]
    policy = client.get(f"/embed/{run.id}").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors" not in policy
    assert "unsafe" not in policy


@pytest.mark.parametrize("page", ["/", "/docs"])
@pytest.mark.parametrize("proxy_strips", [True, False])
def test_pages_load_all_their_files_from_under_the_prefix(tmp_path, page, proxy_strips):
    def behind_proxy(path):
        assert path.startswith("/lab/")
        return client.get(path.removeprefix("/lab") if proxy_strips else path)

    with open_client(tmp_path, root_path="/lab/") as client:
        files = re.findall(r'(?:src|href)="([^"#]+)"', behind_proxy(f"/lab{page}").text)
        assert len(files) >= 2
        for answer in map(behind_proxy, files):
            assert (answer.status_code, answer.headers["cache-control"]) == (200, "no-cache")
        assert accepted(behind_proxy("/lab/openapi.json"))["servers"] == [{"url": "/lab"}]
