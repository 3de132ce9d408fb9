"""Loading a model into ONNX Runtime."""

import os
from pathlib import Path
from typing import Any


def onnx_session(path: Path, threads: int = 1) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.enable_mem_pattern = False  # It would keep a plan for each length of clip.
    options.enable_cpu_mem_arena = False  # It would keep the memory of the longest clip for ever.
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
