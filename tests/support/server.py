"""A real Globewright server in its own process, and a client that uses it as a page does.

with ScriptedModel() as model, Server(tmp_path, model.env()) as server:
    server.add_user("ada", "reviewer")      # everyone's password is PASSWORD, the admin's too
    ada = server.client("ada")              # REST and sockets
    server.log_in(page, "ada")              # a Playwright page
"""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
from websockets.sync.client import connect

from tests.support.shared import ROOT

PASSWORD = "a-password-for-tests"
FOREIGN_SETTINGS = ("AI_", "CODEGEN_", "DJANGO_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "DATABASE_", "REDIS_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, timeout=90):
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out waiting"
        time.sleep(0.03)
    return value


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Installation:
    """A data folder and its settings, on which commands run."""

    def __init__(self, data_dir, env=None, program=(sys.executable, ROOT / "manage.py")):
        self.data_dir, self.program = Path(data_dir), program
        self.data_dir.mkdir(parents=True, exist_ok=True)
        self.env = {
            **{name: value for name, value in os.environ.items() if not name.startswith(FOREIGN_SETTINGS)},
            "GLOBEWRIGHT_DATA_DIR": str(data_dir),
            "GLOBEWRIGHT_ADMIN_PASSWORD": PASSWORD,
            "GLOBEWRIGHT_ENV_FILE": os.devnull,
            **(env or {}),
        }

    def command(self, *args, input=""):
        command = [*self.program, *map(str, args)]
        return subprocess.run(
            command, env=self.env, cwd=self.data_dir, input=input, text=True, capture_output=True
        )

    def shell(self, code):
        """Runs Python with Django set up, and returns what it printed."""
        done = self.command("shell", "--no-imports", "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def events(self, **where):
        """The audit record's (type, data) pairs that have the given column values, from SQLite."""
        clause = " AND ".join(f"{column} = ?" for column in where) or "1"
        with closing(sqlite3.connect(self.data_dir / "globewright.sqlite3")) as database:
            values = [value.replace("-", "") for value in where.values()]
            rows = database.execute(
                f"SELECT type, facts, content FROM audit_event WHERE {clause} ORDER BY seq", values
            )
            return [(type, json.loads(facts) | json.loads(content or "{}")) for type, facts, content in rows]

    def set_policy(self, **fields):
        self.shell(
            f"from team.models import TeamPolicy as P; P.objects.all().delete(); P(**{fields!r}).save()"
        )

    def holds(self, text):
        """The names of the data folder's files that have this text, and "content" if stored content does."""
        files = (path for path in self.data_dir.rglob("*") if path.is_file())
        found = [path.name for path in files if text.encode() in path.read_bytes()]
        stored = f"any({text!r}.encode() in each.data for each in Content.objects.all())"
        return found + self.shell(f"from storage.models import Content; print('content' * {stored})").split()

    def add_user(self, name, role="member"):
        self.add_users({name: role})

    def add_users(self, roles):
        self.shell(
            "from django.contrib.auth.hashers import make_password\n"
            "from django.contrib.auth.models import User\n"
            "from team import roles\n"
            f"password = make_password({PASSWORD!r})\n"
            f"for name, role in {roles!r}.items():\n"
            "    roles.assign(User.objects.create(username=name, password=password), {role} - {'member'})"
        )


class Server(Installation):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.data_dir / f"server-{self.port}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        with self.log_path.open("a") as log:
            command = [*self.program, "serve", "--port", str(self.port)]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.data_dir, stdout=log, stderr=log)
        wait_for(self.is_up, 180)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self.log_path.read_text()

    @contextmanager
    def full_disk(self):
        """A limit of nothing on the size of its files stands in for one."""
        process = psutil.Process(self.process.pid)
        limits = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
        try:
            yield
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, limits)

    def workers(self):
        """The server's worker processes."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                found += [child] * ("--process-name" in child.cmdline())
        return found

    def client(self, name="admin"):
        return Client(self.url, name)

    def log_in(self, page, name="admin"):
        page.goto(f"{self.url}/login/")
        page.fill("[name=username]", name)
        page.fill("[name=password]", PASSWORD)
        page.press("[name=password]", "Enter")
        page.wait_for_url(f"{self.url}/", wait_until="commit")

    def is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return is_listening(self.port) and httpx.get(f"{self.url}/healthz", timeout=60).is_success
        except httpx.TransportError:
            return False


class Client(httpx.Client):
    def __init__(self, url, name):
        super().__init__(base_url=url, timeout=90, verify=False, headers={"Origin": url})
        self.origin = url
        self.get("/login/")
        form = {"username": name, "password": PASSWORD, "csrfmiddlewaretoken": self.cookies["csrftoken"]}
        assert self.post("/login/", data=form).status_code == 302
        self.headers["X-CSRFToken"] = self.cookies["csrftoken"]

    def call(self, path, **body):
        """POSTs to the API, expecting success."""
        response = self.post(f"/api/{path}/", json=body)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def read(self, path, **params):
        response = self.get(f"/api/{path}/", params=params)
        assert response.is_success, response.text
        return response.json()

    def upload(self, conversation, name, content):
        return self.post(f"/api/conversations/{conversation}/uploads/", files={"file": (name, content)})

    def fork(self, owner, conversation):
        """Has the owner's client share a conversation, and forks it. Returns the copy."""
        token = owner.call(f"conversations/{conversation}/share")["share_url"].split("/")[-2]
        response = self.post(f"/api/conversations/{conversation}/fork/", params={"share": token})
        assert response.status_code == 201, response.text
        return response.json()

    def settled(self, id):
        """The generation, once it is no longer running."""
        return wait_for(lambda: (found := self.read(f"generations/{id}"))["status"] != "running" and found)

    def generate(self, intent, kind="script", **body):
        id = self.call("generations", intent=intent, kind=kind, **body)["id"]
        self.call(f"generations/{id}/approve")
        return self.settled(id)

    def quiet(self, conversation):
        """The conversation, once no chat reply is being written."""

        def snapshot():
            found = self.read(f"conversations/{conversation}")
            return all(message["state"] != "streaming" for message in found["messages"]) and found

        return wait_for(snapshot)

    def socket(self, path, origin=None):
        cookie = {"Cookie": f"sessionid={self.cookies['sessionid']}"}
        url = f"ws{self.origin.removeprefix('http')}/ws/{path}/"
        tls = httpx.create_ssl_context(verify=False) if url.startswith("wss") else None
        return connect(
            url, origin=origin or self.origin, additional_headers=cookie, ssl=tls, proxy=None, open_timeout=60
        )


def frame(websocket, **wanted):
    """The next frame that has the given values."""
    while True:
        received = json.loads(websocket.recv(90))
        if wanted.items() <= received.items():
            return received


def act(websocket, action, **body):
    websocket.send(json.dumps({"ref": 1, "action": action, **body}))
    return frame(websocket, type="reply")
