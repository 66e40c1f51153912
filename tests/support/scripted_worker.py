"""A worker whose every packet the test chooses, for what a real one will not do on demand."""

import json
import socket
import struct

from support.service import PATIENCE
from support.worker import CANCEL, HELLO, JOB, PROFILE, RESULT, STDIN, UPLOAD

GRAINS = ["instruction", "line", "page", "huge_page"]
PACKET_BYTES = 1 << 20


def small_profile(misses=7):
    stats = {"instructions": 1000, "l1i.misses": misses, "capacity.l1i.misses": misses}
    return {
        "format": 1,
        "stats": stats,
        "reuse": {grain: {"bins": list(range(32)), "cold": 3} for grain in GRAINS},
        "functions": [{"name": "f", "id": "1", "module": "main", "stats": stats}],
    }


class ScriptedWorker:
    def __init__(self, service, protocol=1, **hello):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(service.data / "worker.sock"))
        self.reader = self.socket.makefile("rb")
        self.send(HELLO, {"protocol": protocol, "name": "scripted", "version": "0", "limits": [],
                          **hello})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.reader.close()
        self.socket.close()

    def send(self, kind, data=b""):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.socket.sendall(struct.pack("<BI", kind, len(data)) + data)

    def receive(self):
        """The next packet's type and bytes, or None once the server has hung up."""
        try:
            header = self.reader.read(5)
        except ConnectionResetError:
            return None
        if not header:
            return None
        kind, length = struct.unpack("<BI", header)
        return kind, self.reader.read(length)

    def take(self):
        """The next job, with the bytes that followed it as `upload` and `stdin`."""
        kind, data = self.receive()
        assert kind == JOB
        job = json.loads(data)
        for name, expected in ("upload", UPLOAD), ("stdin", STDIN):
            job[name] = bytearray()
            while len(job[name]) < job[f"{name}_bytes"]:
                kind, data = self.receive()
                assert kind == expected
                job[name] += data
        return job

    def await_cancel(self):
        assert self.receive() == (CANCEL, b"")

    def succeed(self, profile=None):
        text = profile if isinstance(profile, bytes) else json.dumps(
            small_profile() if profile is None else profile).encode()
        for start in range(0, len(text), PACKET_BYTES):
            self.send(PROFILE, text[start:start + PACKET_BYTES])
        self.send(RESULT, {"error": None, "seconds": {"transfer": 0.5, "run": 2, "symbolize": 0.2}})

    def fail(self, code, detail="as scripted"):
        self.send(RESULT, {"error": {"code": code, "detail": detail}})

    def finish_next(self):
        """Takes a job and has it succeed. Gives its id."""
        job = self.take()
        self.succeed()
        return job["id"]
