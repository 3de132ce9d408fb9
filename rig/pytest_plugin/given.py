"""Where pytest keeps the `--rig-*` options that were given, by the option's name."""

from typing import Any

import pytest

GIVEN = pytest.StashKey[dict[str, Any]]()
