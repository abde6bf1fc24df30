import pytest

from tests.service.samples import blobs


@pytest.fixture(scope="session")
def swept(stack):
    """A finished sweep over `blobs`, for tests that only read."""
    return stack.run(json={"data": blobs().tolist(), "columns": ["x", "y"]})


@pytest.fixture
def url(swept):
    return f"/v1/jobs/{swept['id']}"
