"""Each port is built once, when a test first asks for it."""

import functools
import os
import time

import ports
import pytest


def pytest_runtest_setup():
    if time.time() > float(os.environ.get("NOCK_PORTS_DEADLINE", "inf")):
        pytest.skip("NOT CHECKED: the time ran out; run `make ports`")


@pytest.fixture(scope="session")
def wine():
    """A wine server of our own, which stays up since starting one takes seconds."""
    ports.start_wine()
    yield
    ports.stop_wine()


@functools.cache
def build(name):
    port = getattr(ports, name)()
    port.build()
    return port


@pytest.fixture
def built(request):
    """Gives the port of a name, built."""

    def built(name):
        if name.startswith("windows"):
            request.getfixturevalue("wine")
        return build(name)

    return built


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.getreports("passed"):
        for name, counts in report.user_properties:
            terminalreporter.write_line(f"{name}: {counts}")
