import json
import re
import socket

import pytest

from tests.support.samples import BANNED, DOCUMENT, PACKETS, POINT
from tests.support.server import Installation


def generate(installation, *args, input=""):
    done = installation.command("generate", "--json", *args, "a red point", input=input)
    (line,) = done.stdout.splitlines()
    return done.returncode, json.loads(line)


def test_generate_prints_one_json_line_and_leaves_a_record(server, model):
    model.script(DOCUMENT)
    status, result = generate(server, "--kind", "czml", "--yes")
    assert (status, result["czml"], result["attempts"], result["entity_count"]) == (0, PACKETS, 1, 1)
    assert server.events(generation_id=result["id"])[-1][1]["outcome"] == "verified"


def test_generate_obeys_the_environment_and_never_prints_unverified_code(server, model):
    model.script(BANNED, POINT)
    once = Installation(server.data_dir, {**model.env(), "CODEGEN_MAX_ATTEMPTS": "1"})
    status, result = generate(once, "--kind", "script", input="y\n")
    assert (status, result["verified"], result["code"], result["attempts"]) == (1, False, None, 1)
    assert result["violations"]


def test_generate_does_not_let_a_model_drive_the_terminal(server, model):
    model.default = 'viewer["\x1b[2J"]();'
    done = server.command("generate", "--kind", "script", "--yes", "a point")
    assert ("?[2J" in done.stderr, "\x1b" in done.stderr) == (True, False)


def test_generate_spends_nothing_without_approval(server, model):
    status, result = generate(server, "--kind", "script")
    assert (status, model.requests, "--yes" in result["error"]) == (1, [], True)


def test_an_empty_folder_is_set_up_and_the_password_is_printed_once(tmp_path):
    fresh = Installation(tmp_path, {"GLOBEWRIGHT_ADMIN_PASSWORD": ""})
    first, second = (
        fresh.command("generate", "--json", "--kind", "script", "--yes", "a point") for _ in range(2)
    )
    assert (first.returncode, "No model is configured" in json.loads(first.stdout)["error"]) == (1, True)
    assert re.search(r"password: \S{20}", first.stderr)
    assert second.stderr == ""


@pytest.mark.parametrize("args", [["dance"], ["generate", "a point"]])
def test_wrong_usage_exits_with_2(server, args):
    assert server.command(*args).returncode == 2


def test_a_bad_setting_gets_one_line_that_names_it(server):
    done = Installation(server.data_dir, {"CODEGEN_MAX_ATTEMPTS": "many"}).command("serve")
    assert (done.returncode, done.stderr) == (2, "CODEGEN_MAX_ATTEMPTS must be a whole number, not 'many'.\n")


def test_an_env_file_is_read_as_people_write_it(server, tmp_path):
    lines = [
        "\ufeffAI_API_KEY=a#b${c}   # a note",
        "AI_MODEL = 'x # y' # another",
        "AI_PROVIDER=  # none",
        "LOG_LEVEL=ERROR",
    ]
    (file := tmp_path / ".env").write_bytes("\r\n".join(lines).encode())
    installation = Installation(server.data_dir, {"GLOBEWRIGHT_ENV_FILE": str(file), "LOG_LEVEL": "INFO"})
    code = (
        "from django.conf import settings as s; print([s.AI_API_KEY, s.AI_MODEL, s.AI_PROVIDER, s.LOG_LEVEL])"
    )
    assert installation.shell(code).strip() == str(["a#b${c}", "x # y", "", "INFO"])


def test_serve_says_so_when_its_port_is_taken(server):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = server.command("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, "--port" in done.stderr) == (1, True)
