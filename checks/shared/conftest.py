import os
from pathlib import Path

import pytest

SHARED = Path(os.environ["MDAGENTS_SHARED"]).resolve()


@pytest.fixture
def shared():
    return SHARED
