import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plainmed import ModelError, Simplifier
from plainmed.runtime.endpoint import EndpointGenerator

SOURCE, GOOD = "He takes lisinopril for hypertension.", "He takes lisinopril. It is for high blood pressure."


def reply(text, finish="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish}]}


@pytest.fixture
def endpoint():
    """A server that gives its replies in order, and repeats the last."""
    replies, bodies = [], []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, body = replies.pop(0) if replies[1:] else replies[0]
            if status is None:
                return time.sleep(0.6)
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return self.wfile.write(json.dumps(body).encode())

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()

    def simplify(*given, **options):
        replies.extend(given)
        generator = EndpointGenerator(f"http://127.0.0.1:{server.server_port}/v1", **options)
        return Simplifier(model=generator).simplify(SOURCE).segments[0], bodies

    yield simplify
    server.shutdown()


def test_rate_limits_and_time_outs_are_retried(endpoint):
    segment, bodies = endpoint((429, {}), (None, {}), reply(GOOD), timeout=0.3)
    assert (segment.text, len(bodies)) == (GOOD, 3)
    assert "78" in bodies[0]["messages"][0]["content"] and "lisinopril" in bodies[0]["messages"][1]["content"]


def test_the_persona_prompt_can_be_left_out(endpoint):
    assert "78" not in endpoint(reply(GOOD), persona_prompt=False)[1][0]["messages"][0]["content"]


@pytest.mark.parametrize("answer", [reply(GOOD, "length"), reply("He takes losartan for high blood pressure.")])
def test_cut_off_and_wrong_replies_fall_back(endpoint, answer):
    assert endpoint(answer)[0].status == "explained"


@pytest.mark.parametrize(
    ("answer", "message"), [((401, {}), "401"), ((503, {}), "4 times"), ((200, []), "not an OpenAI")]
)
def test_a_failing_server_is_named(endpoint, answer, message):
    with pytest.raises(ModelError, match=message):
        endpoint(answer)
