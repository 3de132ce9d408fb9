"""Memory that was freed, and that the C library would keep."""

import ctypes
import platform


def give_back() -> None:
    """glibc holds on to what each thread once needed, which after a model's work is a lot."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
