"""Running the command, for the tests of reading text."""

import subprocess

import pyarrow as pa
import pytest


@pytest.fixture
def run(nock_command):
    def call(*arguments, data=None):
        done = subprocess.run([nock_command, *arguments], input=data, capture_output=True)
        assert done.returncode == 0, done.stderr.decode() + done.stdout.decode(errors="replace")
        return done.stdout

    return call


@pytest.fixture
def read(run):
    def call(*arguments, data=None):
        return pa.ipc.open_stream(run("cat", "--to", "arrow", *arguments, data=data)).read_all()

    return call
