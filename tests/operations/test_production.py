import json
import time

import httpx
import pytest

from tests.support.samples import BANNED, POINT
from tests.support.scripted_model import Fail
from tests.support.server import PASSWORD, Server
from tests.support.shared import ROOT

KEY = "sk-a-key-that-must-stay-secret"
PUBLIC = "https://globe.example.org"


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("production"), {**model.env(), "OPENAI_API_KEY": KEY}) as server:
        yield server


def test_the_documented_production_settings_pass_the_deployment_checks_and_work_behind_a_proxy(server):
    with Server(server.data_dir, {**server.env, "PUBLIC_URL": PUBLIC}) as public:
        checked = public.command("check", "--deploy", "--fail-level", "WARNING")
        assert checked.returncode == 0, checked.stderr
        assert httpx.get(f"{public.url}/login/").headers["Location"].startswith("https://")

        proxied = {"Host": "globe.example.org", "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}
        token = httpx.get(f"{public.url}/login/", headers=proxied).cookies["csrftoken"]
        response = httpx.post(
            f"{public.url}/login/",
            headers={**proxied, "Origin": PUBLIC, "Cookie": f"csrftoken={token}"},
            data={"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token},
        )
    assert (response.status_code, "Strict-Transport-Security" in response.headers) == (302, True)
    assert all("Secure" in cookie for cookie in response.headers.get_list("Set-Cookie"))
    assert dict(server.events())["account.login"]["address"] == "192.0.2.7"


def test_pages_have_a_strict_policy_and_our_own_assets_are_compressed(server):
    client = server.client()
    for path in ("/", "/admin/", "/review/", "/api/docs/"):
        policy = client.get(path).headers["Content-Security-Policy"]
        assert ("default-src 'self'" in policy, "unsafe" in policy) == (True, False)
    style = client.get("/static/css/base.css")
    assert (style.headers["Content-Encoding"], "max-age" in style.headers["Cache-Control"]) == ("gzip", True)
    assert client.get(style.url, headers={"If-None-Match": style.headers["ETag"]}).status_code == 304


def test_a_large_download_survives_a_pause_and_may_be_abandoned(server):
    file = max((ROOT / "static/vendor").rglob("*.js"), key=lambda path: path.stat().st_size)
    url, plain = f"{server.url}/{file.relative_to(ROOT)}", {"Accept-Encoding": "identity"}
    with httpx.Client(headers=plain, timeout=60) as client:
        for reads in (True, False, True):
            with client.stream("GET", url) as response:
                time.sleep(0.3)
                assert not reads or response.read() == file.read_bytes()
    assert "Traceback" not in server.log


def test_logs_and_metrics_follow_a_generation_without_its_words_or_the_key(server, model):
    model.script(BANNED, POINT, Fail(401, f"Incorrect API key {KEY}"))
    client = server.client()
    id = client.generate("a confidential site")["id"]
    assert KEY not in json.dumps(client.generate(f"my key is {KEY}"))

    lines = [json.loads(line) for line in server.log.splitlines() if line.startswith("{")]
    assert [line["message"] for line in lines if line.get("generation") == id].count("attempt.judged") == 2
    assert not any(secret in server.log for secret in ("confidential", KEY))
    assert KEY not in json.dumps(server.events())
    metrics = client.get("/metrics").text
    for expected in (
        'globewright_verdicts_total{gate="server",verdict="failed"} 1.0',
        'globewright_generations_total{outcome="verified"} 1.0',
        'globewright_stage_seconds_count{stage="verify"} 2.0',
        'globewright_tokens_total{direction="input",stage="model"}',
    ):
        assert expected in metrics


def test_the_openapi_schema_is_valid(server):
    done = server.command("spectacular", "--validate", "--fail-on-warn")
    assert (done.returncode, "/api/generations/{id}/approve/" in done.stdout) == (0, True), done.stderr


def test_the_models_and_the_migrations_agree(server):
    assert server.command("makemigrations", "--check", "--dry-run").returncode == 0
