import os
import sys
from pathlib import Path

import pytest

for name in ("ARENA_DATA", "ARENA_SERVER", "ARENA_TOKEN"):
    os.environ.pop(name, None)
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
pytest.register_assert_rewrite("support")
