import subprocess
import sys

import pytest

HEAVY = {
    *("ctranslate2", "faster_whisper", "huggingface_hub", "onnxruntime", "piper", "tokenizers"),
    *("av", "soundfile", "soxr", "scipy"),
    *("aiortc", "fastapi", "h11", "httpx", "jinja2", "starlette", "uvicorn", "websockets"),
}
CODE = """
import atexit, runpy, sys
atexit.register(lambda: print(*sys.modules))
runpy.run_module("rig", run_name="__main__")
"""


@pytest.mark.parametrize("arguments", [["--help"], ["validate", "first-call", "book-a-table"]])
def test_a_quick_command_loads_no_model_codec_or_web_library(arguments):
    output = subprocess.check_output([sys.executable, "-c", CODE, *arguments], text=True)
    loaded = set(output.splitlines()[-1].split())
    assert "rig.cli.app" in loaded
    assert not HEAVY & loaded
