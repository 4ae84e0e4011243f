import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """Finds a real data set by name under HATS_DATA, or skips the test."""

    def find(name):
        root = os.environ.get("HATS_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs the real data set {name} under HATS_DATA")
        return Path(root) / name

    return find
