"""Fixtures for the tests of the command line."""

import os
from pathlib import Path

import pytest

from harness import Tilelab


@pytest.fixture
def tilelab(tmp_path: Path) -> Tilelab:
    """The program, run in the test's own empty folder."""
    return Tilelab(tmp_path)


@pytest.fixture(scope="session")
def data() -> Path:
    """The folder of public matrices, HPL.dat files and hwloc topologies."""
    folder = os.environ.get("TILELAB_TEST_DATA", "")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TILELAB_TEST_DATA does not name the folder of public test data")
    return Path(folder).resolve()
