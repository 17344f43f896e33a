import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient

from plainmed import Simplifier
from plainmed.web.app import create_app


def client_of(simplifier, token=None):
    return TestClient(create_app(simplifier, token), base_url="http://localhost")


@pytest.fixture
def client(by_rule):
    return client_of(by_rule)


def test_routes(client):
    assert client.post("/api/simplify", json={"text": "1 tab PO"}).json()["text"] == "1 tablet by mouth."
    assert (
        client.post("/api/check", json={"source": "Take 5 mg.", "rewrite": "Take 6 mg."}).json()["findings"][0]["kind"]
        == "number"
    )
    assert client.post("/api/grade", json={"text": "Rest now."}).json()["words"] == 2
    assert client.get("/api/health").json()["status"] == "ok"
    assert "/api/simplify" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.org"}, {"Host": "localhost.example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}],
)
def test_foreign_hosts_and_origins(client, headers):
    assert client.post("/api/grade", json={"text": "Rest."}, headers=headers).status_code == 403


def test_token(by_rule, cli):
    client = client_of(by_rule, "t" * 16)
    statuses = [
        client.post("/api/grade", json={"text": "Rest."}, headers={"Authorization": f"Bearer {t}"}).status_code
        for t in ("x", "t" * 16)
    ]
    assert statuses == [401, 200]
    assert "needs a token" in cli("serve", "--host", "127.0.0.2")[2]


def test_limits(client, monkeypatch):
    assert client.post("/api/simplify", json={"text": "a" * 1_000_001}).status_code == 413
    monkeypatch.setattr("plainmed.web.guard.MAX_FILE_BYTES", 10)
    assert client.post("/api/read", content=b"a" * 11).status_code == 413
    assert client.post("/api/read", content=iter([b"a" * 6] * 2)).status_code == 413
    monkeypatch.setattr("plainmed.web.guard.MAX_WAITING", 0)
    assert client.post("/api/read", content=b"a").status_code == 429


def test_errors_never_quote_the_text(client, capfd):
    class Broken:
        def generate(self, requests):
            raise RuntimeError(requests[0].prompt.text)

    invalid = client.post("/api/simplify", json={"txt": "secret"})
    failed = client_of(Simplifier(model=Broken())).post(
        "/api/simplify", json={"text": "The secret patient has dyspnea."}
    )
    assert (invalid.status_code, failed.status_code) == (422, 500)
    assert "secret" not in invalid.text + failed.text + "".join(capfd.readouterr())


def test_a_long_document_does_not_block_a_short_one():
    started, order = threading.Event(), []

    class Slow:
        def generate(self, requests):
            order.extend({"short" if "cough" in request.prompt.text else "long" for request in requests})
            started.set()
            threading.Event().wait(0.02)
            return [None] * len(requests)

    long = " ".join(f"He had dyspnea on day {n}." for n in range(999))
    with client_of(Simplifier(model=Slow())) as client, ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(client.post, "/api/simplify", json={"text": long})
        started.wait()
        client.post("/api/simplify", json={"text": "He has a cough and dyspnea."})
        assert waiting.result().status_code == 200
    assert order[-1] == "long" and "short" in order


def test_twenty_clients_get_their_own_text(address):
    def ask(number):
        return httpx.post(
            f"{address}/api/simplify",
            json={"text": f"He has had dyspnea for {number} days."},
            timeout=120,
            trust_env=False,
        ).json()["text"]

    with ThreadPoolExecutor(20) as pool:
        assert all(f" {number} days" in text for number, text in enumerate(pool.map(ask, range(100, 120)), 100))
