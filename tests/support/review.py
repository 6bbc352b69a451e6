"""The `review` process, and a client for it without a browser."""

import http.client
import json
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit


@contextmanager
def serving(root, *arguments):
    """Gives the process, with the first line of its output as `address`."""
    command = [sys.executable, "-P", "-m", "context_aware", "--root", root, "review", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().strip()
            yield process
        finally:
            process.kill()


def ask(server, path="", body=None, **headers):
    """A `path` with no leading slash is under the token."""
    address = urlsplit(server.address)
    path = path if path.startswith("/") else address.path + path
    data = body if body is None or isinstance(body, bytes) else json.dumps(body)
    with closing(http.client.HTTPConnection(address.netloc)) as connection:
        connection.request("GET" if body is None else "POST", path, data, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response
