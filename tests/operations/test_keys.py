import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from config.installation.keys import KEY_FILES
from tests.support.server import Installation

SOME_WORK = """
from django.contrib.auth.models import User
from team import keys
from team.models import Connection
from tests.audit.stories import generate
generate(User.objects.create(username="ada"), "a confidential site")
Connection.objects.create(name="Main", model="m", encrypted_key=keys.encrypt("sk-a-long-enough-key"))
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("keys"))
    installation.shell(SOME_WORK)
    return installation


@pytest.fixture
def data(original, tmp_path):
    return Installation(shutil.copytree(original.data_dir, tmp_path / "data"))


def verified(data, *args):
    return json.loads(data.command("audit", "verify", "--json", *args).stdout)


def alter(data, statement):
    with closing(sqlite3.connect(data.data_dir / "globewright.sqlite3")) as database, database:
        assert database.execute(statement).rowcount


@pytest.mark.parametrize(
    ("name", "wrong"), [*((name, "") for name in KEY_FILES), ("AUDIT_KEY", "x"), ("ENCRYPTION_KEY", "x")]
)
def test_a_missing_or_wrong_key_is_named_and_nothing_is_lost(data, name, wrong):
    file, recorded = data.data_dir / KEY_FILES[name], data.events()
    file.rename(kept := data.data_dir.parent / "kept")
    if wrong:
        file.write_text(wrong)
    done = data.command("serve")
    assert (done.returncode, [each for each in KEY_FILES if each in done.stderr]) == (1, [name])
    assert f"{file}) is {'not the right key' if wrong else 'missing'}" in done.stderr
    assert (file.exists(), data.events()) == (bool(wrong), recorded)
    kept.replace(file)
    assert verified(data)["ok"]


def test_another_secret_key_only_ends_logins(data):
    assert verified(Installation(data.data_dir, {"SECRET_KEY": "another" * 8}))["ok"]


def test_a_backup_is_not_made_with_the_wrong_key(data, tmp_path):
    done = Installation(data.data_dir, {"AUDIT_KEY": "x"}).command("backup", tmp_path / "backup")
    assert (done.returncode, "AUDIT_KEY (set in the environment)" in done.stderr) == (1, True)


def test_an_altered_last_event_is_not_taken_for_a_wrong_key(data):
    alter(data, "UPDATE audit_event SET type = 'x' WHERE seq = (SELECT MAX(seq) FROM audit_event)")
    assert "(x) was altered" in verified(data)["error"]


def test_a_lost_audit_key_is_replaced_on_the_record_which_stays_checkable(data):
    before = verified(data)
    assert "nothing to replace" in data.command("replace_key", "AUDIT_KEY", "--yes").stderr
    (key := data.data_dir / "audit.key").rename(lost := data.data_dir.parent / "lost")
    assert (data.command("replace_key", "AUDIT_KEY").returncode, key.exists()) == (1, False)
    assert data.command("replace_key", "AUDIT_KEY", "--yes").returncode == 0

    assert data.events()[-1] == ("audit.key_replaced", {"sealed": before["records"], "head": before["head"]})
    assert verified(data, "--head", before["head"])["sealed"] == before["records"]
    assert "was lost" in data.command("audit", "verify").stdout
    stale = Installation(data.data_dir, {"AUDIT_KEY": lost.read_text()}).command("audit", "verify")
    assert "not the right key" in stale.stderr

    for change in ("content = replace(content, 'site', 'spot')", "actor_name = 'bo'"):
        copy = Installation(shutil.copytree(data.data_dir, data.data_dir.parent / change[:5]))
        alter(copy, f"UPDATE audit_event SET {change} WHERE type = 'generation.approved'")
        assert "(generation.approved) was altered" in verified(copy)["error"]
    assert data.command("audit", "erase", "--user", "ada", "--yes").returncode == 0
    assert (verified(data)["ok"], data.holds("confidential")) == (True, [])


def test_a_lost_encryption_key_is_replaced_on_the_record(data):
    (data.data_dir / "encryption.key").unlink()
    assert data.command("replace_key", "ENCRYPTION_KEY", "--yes").returncode == 0
    assert data.events()[-1] == ("system.key_replaced", {"key": "ENCRYPTION_KEY", "connections": ["Main"]})
    assert verified(data)["ok"]
