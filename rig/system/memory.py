"""When the C library keeps memory that was freed, and when it hands that back. Only for glibc."""

import contextlib
import ctypes
import platform
from collections.abc import Iterator

_IS_GLIBC = platform.libc_ver()[0] == "glibc"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextlib.contextmanager
def loading_a_model() -> Iterator[None]:
    """Weights are read, made smaller and freed, so until then each block goes straight back.

    Afterwards the model frees and takes blocks all the time, so they are kept. Dask tells its
    workers not to keep any, which would cost them two thirds more CPU.
    """
    _keep_blocks_up_to(2**17)
    try:
        yield
    finally:
        _keep_blocks_up_to(2**25)


def give_back() -> None:
    """glibc holds on to what each thread once needed, which after a model's work is a lot."""
    if _IS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def _keep_blocks_up_to(size: int) -> None:
    if _IS_GLIBC:
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, size)
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, 4 * size)
