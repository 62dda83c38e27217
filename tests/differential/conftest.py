import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of others' data. Tests that need it are skipped without it."""
    shared = Path(os.environ.get("RUNFOLD_TEST_DATA", Path(__file__).parents[3] / "shared"))
    if not (shared / "data").is_dir():
        pytest.skip(f"no data in {shared}")
    return shared / "data"
