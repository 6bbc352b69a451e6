"""Real Dask processes, with every port on 127.0.0.1."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil

HOST = "127.0.0.1"
LOOPBACK = ("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0")


def until(condition):
    for _ in range(2400):
        if found := condition():
            return found
        time.sleep(0.05)
    raise AssertionError("waited in vain")


def listening(process):
    return [each.laddr for each in process.net_connections() if each.status == "LISTEN"]


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        self.workers = []

    def __enter__(self):
        file = self._folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", file)
        try:
            until(lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.__exit__()
            raise
        identity = json.loads(file.read_text())
        self.address, self._http_port = identity["address"], identity["services"]["dashboard"]
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)

    def _start(self, kind, *arguments, **variables):
        command = [sys.executable, "-m", f"distributed.cli.dask_{kind}", *LOOPBACK, *arguments]
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self._folder),
            "TMPDIR": str(self._folder),
            "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
            "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
            **variables,
        }
        with open(self._folder / f"{kind}{len(self._processes)}.log", "wb") as log:
            process = psutil.Popen(
                command, cwd=self._folder, env=environment, stdout=log, stderr=subprocess.STDOUT
            )
        self._processes.append(process)
        return process

    def add_worker(self, threads=1, **variables):
        arguments = (self.address, "--no-nanny", "--nthreads", str(threads))
        self.workers.append(worker := self._start("worker", *arguments, **variables))
        until(lambda: self.count("workers") == len(self.workers))
        assert {each.ip for each in listening(worker) + listening(self.scheduler)} == {HOST}
        return worker

    def kill(self, process):
        with suppress(psutil.Error):
            process.kill()
        process.wait()
        self.workers = [each for each in self.workers if each is not process]

    def count(self, what):
        with closing(HTTPConnection(HOST, self._http_port, timeout=60)) as connection:
            connection.request("GET", "/json/counts.json")
            return json.load(connection.getresponse())[what]


class Tap:
    """Stands in front of a scheduler, and keeps all that is sent to it."""

    def __init__(self, address):
        self._target = (HOST, int(address.rpartition(":")[2]))
        self._server = socket.create_server((HOST, 0))
        self.address = f"{HOST}:{self._server.getsockname()[1]}"
        self._streams = []
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def sent(self):
        return b"".join(self._streams)

    def close(self):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = self._server.accept()[0], socket.create_connection(self._target)
                self._streams.append(kept := bytearray())
                for ends in ((near, far, kept), (far, near, bytearray())):
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    @staticmethod
    def _copy(source, sink, kept):
        with source:
            with suppress(OSError):
                while data := source.recv(65536):
                    kept += data
                    sink.sendall(data)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
