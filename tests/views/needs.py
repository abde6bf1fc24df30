import os
import shutil

import pytest


def program(*names):
    """The first of these programs on PATH. Without one the test is skipped, but fails in CI."""
    for path in filter(None, map(shutil.which, names)):
        return path
    reason = f"{names[0]} is not on PATH"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
