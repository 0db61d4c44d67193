"""Throwaway PostgreSQL and Redis servers on loopback, which a test can stop and start."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.server import free_port, is_listening, wait_for

# Debian keeps PostgreSQL's server programs, and nginx, off a user's PATH.
SEARCH_PATH = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
)


def program(name):
    return shutil.which(name, path=SEARCH_PATH)


_missing = not all(map(program, ("initdb", "postgres", "redis-server"))) and not os.getenv("CI")
#: The marks for a test that uses these.
NEEDED = [pytest.mark.cluster, pytest.mark.skipif(_missing, reason="needs PostgreSQL and Redis")]


class Service:
    def __init__(self):
        self.port = free_port()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.stop()


class Postgres(Service):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory(prefix="globewright-postgres-")
        # It refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder.name, self.user)
        self._run(
            "initdb",
            "--username=globewright",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
        )

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")
        return self

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def create(self, name):
        """Makes an empty database and returns its URL."""
        base = f"postgres://globewright@127.0.0.1:{self.port}"
        with psycopg.connect(f"{base}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{base}/{name}"

    def _run(self, name, *args):
        command = [program(name), "-D", self.folder.name, *args]
        subprocess.run(command, user=self.user, cwd=self.folder.name, check=True, stdout=subprocess.DEVNULL)


class Redis(Service):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def start(self):
        command = [program("redis-server"), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port))
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()
