"""A backup is complete or plainly unusable, and never changes what it copies."""

import resource
import shutil
import subprocess
import sys

import pytest

from tests.support.server import Installation
from tests.support.shared import ROOT

pytestmark = pytest.mark.faults

KILLED_BEFORE_ITS_KEYS = """
import os, sys
from config import cli
from config.installation import keys
keys.save = lambda *args: os.kill(os.getpid(), 9)
cli.main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("original"))
    installation.add_user("ada")
    return installation


def test_a_backup_has_the_same_record(original, tmp_path):
    assert original.command("backup", tmp_path / "new/backup").returncode == 0
    copy = Installation(tmp_path / "new/backup").command("audit", "verify", "--json")
    assert (copy.returncode, copy.stdout) == (0, original.command("audit", "verify", "--json").stdout)
    assert "exists already" in original.command("backup", tmp_path / "new/backup").stderr


def test_a_killed_backup_leaves_nothing_that_opens(original, tmp_path):
    program = (sys.executable, "-c", KILLED_BEFORE_ITS_KEYS)
    dying = Installation(original.data_dir, {"PYTHONPATH": str(ROOT)}, program)
    assert dying.command("backup", tmp_path / "backup").returncode == -9
    [left] = tmp_path.iterdir()
    assert left.name.startswith("backup.incomplete-")
    for command in (["audit", "verify"], ["serve"], ["migrate"]):
        done = Installation(left).command(*command)
        assert (done.returncode, "cut short" in done.stderr) == (1, True)


def test_a_backup_that_fills_its_disk_leaves_nothing(original, tmp_path):
    done = subprocess.run(
        [*original.program, "backup", tmp_path / "backup"],
        env=original.env,
        text=True,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
    )
    assert (done.returncode, "the disk is full" in done.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_a_damaged_database_is_not_called_a_backup(original, tmp_path):
    damaged = Installation(shutil.copytree(original.data_dir, tmp_path / "data"))
    damaged.shell(
        "from django.db import connection\n"
        "with connection.cursor() as cursor:\n"
        "    cursor.execute('PRAGMA writable_schema = ON')\n"
        "    cursor.execute(\"DELETE FROM sqlite_master WHERE name = 'audit_event_type'\")"
    )
    done = damaged.command("backup", tmp_path / "backup")
    assert (done.returncode, "damaged" in done.stderr, (tmp_path / "backup").exists()) == (1, True, False)


def test_a_mistyped_data_folder_is_neither_made_nor_backed_up(original, tmp_path):
    for folder in (tmp_path / "mistyped", tmp_path):
        mistyped = Installation(original.data_dir, {"GLOBEWRIGHT_DATA_DIR": str(folder)})
        done = mistyped.command("backup", tmp_path / "backup")
        assert (done.returncode, "nothing to back up" in done.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("emptied", [True, False])
def test_keys_without_their_database_do_not_start_an_empty_system(original, tmp_path, emptied):
    for key in original.data_dir.glob("*.key"):
        shutil.copy(key, tmp_path)
    if emptied:
        (tmp_path / "globewright.sqlite3").touch()
    done = Installation(tmp_path).command("audit", "verify")
    assert (done.returncode, "database is missing or empty" in done.stderr) == (1, True)
