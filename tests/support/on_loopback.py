"""Runs another program as it is, but with aiortc's candidates on 127.0.0.1 alone."""

import runpy
import sys
from pathlib import Path

import aioice.ice

aioice.ice.get_host_addresses = lambda **_: ["127.0.0.1"]
del sys.argv[0]
sys.path[0] = str(Path(sys.argv[0]).parent)
runpy.run_path(sys.argv[0], run_name="__main__")
