import shutil

import pytest
from fastapi.testclient import TestClient

from venuerank.web.app import create_app
from venuerank.web.tokens import TokenGate, token_file
from venuerank.workspace import Workspace


@pytest.fixture(scope="session")
def client_of():
    """Makes a client of a workspace's app, which sends the token of that name if one is given."""

    def make(workspace, token=None, loopback="127.0.0.1"):
        app = create_app(workspace, TokenGate(workspace, loopback))
        client = TestClient(app, "http://127.0.0.1:8000", follow_redirects=False)
        if token:
            client.headers["Authorization"] = f"Bearer {token_file(workspace, token).read_text().strip()}"
        return client

    return make


@pytest.fixture(scope="module")
def town(tmp_path_factory, published_town):
    """A copy of the published town that the tests of one file share."""
    home = shutil.copytree(published_town, tmp_path_factory.mktemp("web") / "home")
    (home / "venuerank.toml").write_text('[web]\ntiles = ""\n')
    return Workspace.open(home)
