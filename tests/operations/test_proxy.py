"""The manual's own nginx configuration, with only its ports and certificate changed."""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest

from tests.support import services
from tests.support.samples import POINT
from tests.support.server import Client, Server, act, frame, free_port, is_listening, wait_for
from tests.support.shared import ROOT

NGINX = services.program("nginx")
TEMPORARY = "".join(
    f"{name}_temp_path temp;" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)

pytestmark = pytest.mark.skipif(not NGINX and not os.getenv("CI"), reason="needs nginx")


@contextmanager
def nginx(folder, port, upstream):
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deployment.md").read_text(), re.S)[1]
    site = re.sub(r":800\d", f":{upstream}", site).replace("/etc/ssl/", "")
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {TEMPORARY} {site} }}")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout globe.key -out globe.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_for(lambda: process.poll() is not None or is_listening(port))
            yield
        finally:
            process.kill()


def test_logins_sockets_and_large_uploads_pass_through_it(model, tmp_path):
    model.script(POINT)
    url = f"https://127.0.0.1:{(port := free_port())}"
    with (
        Server(tmp_path / "data", model.env() | {"PUBLIC_URL": url}) as server,
        nginx(tmp_path, port, server.port),
    ):
        client = Client(url, "admin")
        path = f"conversations/{client.call('conversations')['id']}"
        with client.socket(path) as socket:
            id = act(socket, "message", text="a point", kind="script")["result"]["generation"]
            act(socket, "approve", generation=id)
            assert frame(socket, type="delta")["id"] == id
        assert client.settled(id)["status"] == "verified"
        table = "lat,lon,note\n" + f"1,2,{'a' * 1000}\n" * 2000
        assert client.post(f"/api/{path}/uploads/", files={"file": ("a.csv", table)}).status_code == 201
        assert client.call(f"{path}/share")["share_url"].startswith(url)
