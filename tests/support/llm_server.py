"""An OpenAI-compatible server whose answers a test sets."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

STALL = object()


def verdict(answer, reason="Because."):
    return json.dumps({"reason": reason, "answer": answer})


@contextlib.contextmanager
def llm_server():
    """Each of `answers` is a text, an HTTP status or STALL. The last one is given for ever.

    It can also be a function from the request to a status and a body.
    """
    state = SimpleNamespace(answers=[], requests=[], models=["tiny"], headers=None)
    leaving = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply(200, {"data": [{"id": name} for name in state.models]})

        def do_POST(self):
            assert self.path.startswith("/v1/chat/completions")
            state.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            state.headers = self.headers
            answer = state.answers.pop(0) if state.answers[1:] else state.answers[0]
            if answer is STALL:
                leaving.wait()
            elif callable(answer):
                self.reply(*answer(state.requests[-1]))
            elif isinstance(answer, int):
                self.reply(answer, {"error": f"no, {self.headers['Authorization']}"})
            else:
                self.reply(200, {"choices": [{"message": {"content": answer}}]})

        def reply(self, status, body):
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield state
        leaving.set()
        server.shutdown()
