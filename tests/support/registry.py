"""Registries on the loopback interface: a double that can misbehave, and the real one."""

import base64
import contextlib
import json
import shutil
import socket
import ssl
import subprocess
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from support.images import INDEX, MANIFEST, digest, index_of

USER, PASSWORD = "reader", "s3cret-passw0rd"
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
TOKEN = "t0ken-for-pulling"


def log_in(home, host):
    (home / ".docker").mkdir(exist_ok=True)
    (home / ".docker/config.json").write_text(json.dumps({"auths": {host: {"auth": BASIC}}}))


class Registry:
    """`faults` maps a part of a path to the faults that its next requests get: "cut", "altered", or a status."""

    def __init__(self, address="127.0.0.1"):
        self.content = {}
        self.faults = {}
        self.requests = []  # Each path, with its Authorization header.
        self.realm = None  # If set, a token from there is needed.
        self.needs_password = False
        self.storage = None  # Another registry, to which blobs are redirected.
        self.server = ThreadingHTTPServer((address, 0), Handler)
        self.server.registry = self
        self.host = f"{address}:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def push(self, name, *images):
        """Several images make a manifest list. Returns the argument for `check`."""
        top = images[0].manifest if len(images) == 1 else index_of(*images)
        for image in images:
            self.content |= image.blobs
        self.content |= {digest(top): top, name: top}
        return f"docker://{self.host}/{name}"

    def fetched(self, content):
        return sum(path.endswith(digest(content)) for path, _ in self.requests)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        # A client that tries TLS first gets what a real server would send.
        if self.connection.recv(1, socket.MSG_PEEK) == b"\x16":
            self.connection.recv(65536)
            self.connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            return
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body) if length is None else length}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        registry = self.server.registry
        path, given = urlsplit(self.path).path, self.headers["Authorization"]
        registry.requests.append((path, given))
        if path == "/token":
            is_admitted = not registry.needs_password or given == f"Basic {BASIC}"
            return self.answer(200, json.dumps({"token": TOKEN}).encode()) if is_admitted else self.answer(401)
        fault = next((waiting.pop(0) for part, waiting in registry.faults.items() if part in path and waiting), None)
        if fault == 401 or (registry.realm and given != f"Bearer {TOKEN}"):
            return self.answer(401, WWW_Authenticate=f'Bearer realm="{registry.realm}",service="test, of course"')
        if isinstance(fault, int):
            return self.answer(fault, Retry_After=0)
        if registry.storage and "/blobs/" in path:
            return self.answer(307, Location=f"http://{registry.storage.host}{path}")
        repository, _, last = path.removeprefix("/v2/").rsplit("/", 2)
        content = registry.content.get(last) or registry.content.get(f"{repository}:{last}")
        if content is None:
            return self.answer(404)
        if fault == "altered":
            # In gzip, these bytes are the time, so that only the digest can tell.
            content = content[:4] + b"    " + content[8:]
        return self.answer(200, content[: len(content) // 2] if fault == "cut" else content, len(content))


class RealRegistry:
    """The distribution project's registry, with TLS and a password."""

    def __init__(self, folder):
        if not all(map(shutil.which, ("docker-registry", "htpasswd", "openssl"))):
            pytest.skip("needs docker-registry, htpasswd and openssl")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.host = f"127.0.0.1:{free.getsockname()[1]}"
        self.certificate = folder / "ca.crt"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [*request.split(), "-keyout", folder / "key", "-out", self.certificate], check=True, capture_output=True
        )
        subprocess.run(["htpasswd", "-cbBC4", folder / "users", USER, PASSWORD], check=True, capture_output=True)
        settings = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(folder / "data")}},
            "http": {"addr": self.host, "tls": {"certificate": str(self.certificate), "key": str(folder / "key")}},
            "auth": {"htpasswd": {"realm": "test", "path": str(folder / "users")}},
        }
        (folder / "config.yml").write_text(json.dumps(settings))
        self.log = folder / "log"
        self.command = ["docker-registry", "serve", folder / "config.yml"]

    def __enter__(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            with contextlib.suppress(OSError):
                self.call("GET", "/v2/")
                return self
            time.sleep(0.05)
        raise AssertionError("the registry did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def call(self, method, path, data=None, media_type="application/octet-stream"):
        url = path if "://" in path else f"https://{self.host}{path}"
        headers = {"Authorization": f"Basic {BASIC}", "Content-Type": media_type}
        trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.certificate))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), trusting)
        with opener.open(urllib.request.Request(url, data, headers, method=method)) as answer:
            return answer.headers

    def push(self, name, *images):
        repository, tag = name.split(":")
        for image in images:
            for content in (*image.layers, image.config):
                upload = self.call("POST", f"/v2/{repository}/blobs/uploads/")["Location"]
                self.call("PUT", f"{upload}&digest={digest(content)}", content)
            self.call("PUT", f"/v2/{repository}/manifests/{digest(image.manifest)}", image.manifest, MANIFEST)
        index = json.loads(index_of(*images))
        del index["manifests"][0]
        self.call("PUT", f"/v2/{repository}/manifests/{tag}", json.dumps(index).encode(), INDEX)
        return f"docker://{self.host}/{name}"

    def trust(self, home):
        folder = home / ".config/containers/certs.d" / self.host
        folder.mkdir(parents=True)
        shutil.copy(self.certificate, folder)
