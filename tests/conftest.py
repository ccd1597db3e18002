import httpx
import pytest
from fastapi.testclient import TestClient

from descent_lab.config import Config
from descent_lab.main import create_app
from scripts.live_server import serve

pytest_plugins = ["tests.browser", "tests.page.fixtures"]


def open_client(folder, **settings):
    """The app in this process. Use it in a `with`."""
    return TestClient(create_app(Config(data_dir=folder, **settings), warm_up=False), "http://127.0.0.1")


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    with open_client(tmp_path_factory.mktemp("data")) as opened:
        yield opened


@pytest.fixture(scope="session")
def server():
    """The base URL of a real server, with its solvers compiled."""
    with serve() as running:
        yield running.url


@pytest.fixture(scope="session")
def rest(server):
    """Another tool's connection to that server."""
    with httpx.Client(base_url=server, timeout=120, trust_env=False) as client:
        yield client
