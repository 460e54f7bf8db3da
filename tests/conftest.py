import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public data, reference values and example files."""
    default = Path(__file__).resolve().parents[2] / "shared"
    folder = Path(os.environ.get("SPARSECODA_TEST_DATA", default))
    if not (folder / "reference").is_dir():
        reason = f"no test data in {folder}; set SPARSECODA_TEST_DATA"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return folder
