import pytest
from fastapi.testclient import TestClient

from benchmarks.harness import serve
from descent_lab.config import Config
from descent_lab.main import create_app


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
