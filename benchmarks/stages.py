"""The stages of a real Pipecat bot, against delays that were planted in it.

    .venv/bin/python -m benchmarks.stages FOLDER

The surgery hears and speaks for real. A server that waits a known time stands in for its model.
Runs that FOLDER already holds are only scored again. It takes about six minutes.
"""

import contextlib
import json
import os
import shutil
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import rig
from tests.support.programs import ROOT, framework_bot

PERSONA = """
name: patient
greeting:
turns:
  - say: What time do you open in the morning?
  - say: Please book a visit for Miller on Tuesday.
"""
USUAL = {"endpointing": 800, "llm": 400, "tools": 500}
RUNS = {
    "usual": USUAL,
    "llm": USUAL | {"llm": 1200},
    "tools": USUAL | {"tools": 2000},
    "endpointing": USUAL | {"endpointing": 1600},
}
_BOOKING = {"name": "book_visit", "arguments": '{"surname": "Miller", "day": "Tuesday"}'}


@contextlib.contextmanager
def slow_model(wait_ms):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            last = asked["messages"][-1]
            said = {"content": "We open at eight in the morning."}
            if last["role"] == "tool":
                said = {"content": "Your visit is booked for Tuesday."}
            elif "visit" in str(last["content"]):
                call = {"index": 0, "id": "a", "type": "function", "function": _BOOKING}
                said = {"tool_calls": [call]}
            time.sleep(wait_ms / 1000)
            text = json.dumps({"choices": [{"index": 0, "delta": said, "message": said}]})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            streamed = f"data: {text}\n\ndata: [DONE]\n\n"
            self.wfile.write((streamed if asked.get("stream") else text).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def call(out, planted):
    with tempfile.TemporaryDirectory() as scratch, slow_model(planted["llm"]) as url:
        bot = shutil.copytree(ROOT / "examples/surgery", Path(scratch, "bot"))
        wait = f'    await __import__("asyncio").sleep({planted["tools"] / 1000})\n'
        metrics = 'params=__import__("pipecat").pipeline.worker.PipelineParams(enable_metrics=True)'
        for file, old, new in (
            ("records.py", '    add("visits"', f'{wait}    add("visits"'),
            ("bot.py", "STOP_SECS = 0.8", f"STOP_SECS = {planted['endpointing'] / 1000}"),
            ("bot.py", "Worker(pipeline,", f"Worker(pipeline, {metrics},"),
        ):
            (bot / file).write_text((bot / file).read_text().replace(old, new))
        (bot / "two.yaml").write_text(PERSONA)
        os.environ["LLM_URL"] = url
        with framework_bot("pipecat", bot / "bot.py", "--host", "127.0.0.1") as host:
            rig.run(bot / "two.yaml", f"pipecat+http://{host}", out=out, repeat=3, label=out.name)


def main(folder):
    for name, planted in RUNS.items():
        if not (folder / name).exists():
            call(folder / name, planted)
    with tempfile.TemporaryDirectory() as scratch:
        runs = {name: rig.score(folder / name, out=Path(scratch, name)) for name in RUNS}
        for name, run in runs.items():
            print(f"{name}: planted {RUNS[name]}")
            for index in (1, 2):
                turns = [one.turns[index].stages_ms for one in run.calls]
                medians = {key: round(median(t.get(key, 0) for t in turns)) for key in turns[0]}
                print(f"  turn {index}: {medians}")
            found = rig.compare(runs["usual"].folder, run.folder)
            print(f"  against the usual: {found.verdict}, and what grew is {found.grew}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
