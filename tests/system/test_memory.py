import os
import platform
import subprocess
import sys

import pytest

COUNT_FAULTS = """
import resource
from rig.system.models.runtimes import loading_a_model

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(100):
        bytearray(b"x") * 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

with loading_a_model():
    print(faults())
print(faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc has these settings")
@pytest.mark.parametrize("as_dask", [{}, {"MALLOC_TRIM_THRESHOLD_": "65536"}])
def test_blocks_go_back_while_a_model_loads_and_are_kept_after(as_dask):
    command = [sys.executable, "-c", COUNT_FAULTS]
    output = subprocess.check_output(command, env=os.environ | as_dask)
    while_loading, after = map(int, output.split())
    assert while_loading > 10 * after
