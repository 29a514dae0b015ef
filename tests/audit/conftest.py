import pytest

from audit.samples import live_site


@pytest.fixture
def site():
    with live_site() as server:
        yield server


@pytest.fixture
def other_site():
    with live_site() as server:
        yield server
