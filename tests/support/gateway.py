"""A real `vizir serve` process on a free loopback port.

with serving(library_folder_or_url, "--root", photos) as gateway:
    gateway.url, gateway.http.get("/api/status"), gateway.json("/api/search", {...})
"""

import json
import os
import re
import subprocess
import tempfile
from contextlib import contextmanager

import httpx

from tests.support.command import COMMAND


class Gateway:
    """`url` has no final slash. `said` holds the lines printed up to the page's address, which is last."""

    def __init__(self, process, log):
        self.process, self._log, self.said = process, log, []
        for line in process.stdout:
            self.said.append(line.strip())
            if page := re.match(r"The page is at (\S+)/", line):
                self.url = page[1]
                break
        else:
            raise AssertionError(f"the server did not start: {self.log}")
        self.port = int(self.url.rpartition(":")[2])
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    @property
    def log(self):
        return os.pread(self._log.fileno(), 2**20, 0).decode()

    def json(self, path, /, body=None, *, method=None, status=200, **query):
        """GET, or POST if there is a body."""
        content = None if body is None else json.dumps(body)
        method = method or ("GET" if body is None else "POST")
        reply = self.http.request(method, path, content=content, params=query or None)
        assert reply.status_code == status, reply.text
        return reply.json()


@contextmanager
def serving(library, *options, env=None, command=COMMAND):
    """On the way out, the server must stop cleanly and have logged no traceback."""
    arguments = [*command, "serve", "--http", "127.0.0.1:0", "--library", *map(str, (library, *options))]
    with started(arguments, env) as gateway:
        yield gateway


@contextmanager
def started(arguments, env=None):
    environment = os.environ | (env or {})
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            arguments, stdout=subprocess.PIPE, stderr=log, text=True, env=environment
        ) as process,
    ):
        try:
            gateway = Gateway(process, log)
            with gateway.http:
                yield gateway
            process.terminate()
            assert process.wait(30) == 0, gateway.log
            assert "Traceback" not in gateway.log, gateway.log
        finally:
            process.kill()
