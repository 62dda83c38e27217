import os
from pathlib import Path

import pytest

import runfold as rf

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def db():
    with rf.Session(threads=2) as session:
        yield session


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("RUNFOLD_TEST_DATA", ROOT.parent / "shared")) / "data"
    if not folder.is_dir():
        pytest.skip("there is no ../shared or $RUNFOLD_TEST_DATA")
    return folder
