"""The server's end of a worker's pipe, for tests that drive a real worker packet by packet."""

import io
import json
import socket
import struct
import subprocess
import tarfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from support.tree import BIN

JOB, UPLOAD, STDIN, CANCEL, HELLO, HEARTBEAT, PROGRESS, LOG, PROFILE, RESULT, ROOT = range(1, 12)
OFFER, WANTED = 12, 13
MIB = 1 << 20
PATIENCE = 300


@dataclass
class Answer:
    """All that a worker sent for one job."""

    result: dict = None
    log: bytes = b""
    profile_text: bytes = b""
    progress: list = field(default_factory=list)
    heartbeats: int = 0

    @property
    def code(self):
        return (self.result["error"] or {}).get("code")

    @property
    def detail(self):
        return self.result["error"]["detail"]

    @property
    def text(self):
        """The log of a job that must have succeeded."""
        assert self.code is None, (self.result, self.log[-2000:])
        return self.log.decode()

    @property
    def profile(self):
        """Without `usage`, which varies."""
        assert self.code is None, (self.result, self.log[-2000:])
        profile = json.loads(self.profile_text)
        profile.pop("usage", None)
        return profile


class Pipe:
    """A connection that a worker has greeted."""

    def __init__(self, connection):
        self.connection = connection
        connection.settimeout(PATIENCE)
        self.reader = connection.makefile("rb")
        self.answer = Answer()
        kind, hello = self.receive()
        assert kind == HELLO
        self.hello = json.loads(hello)

    def send(self, kind, data=b""):
        self.connection.sendall(struct.pack("<BI", kind, len(data)) + data)

    def receive(self):
        header = self.reader.read(5)
        if not header:
            raise EOFError("the worker hung up")
        kind, length = struct.unpack("<BI", header)
        return kind, self.reader.read(length)

    def submit(self, upload, stdin=b"", runtime=None, image=None, **fields):
        """An `image` may come with no `upload`."""
        root = runtime or image or b""
        if root:
            upload, root = (upload, root) if upload else (root, b"")
            fields.update(root="image" if image else "runtime", root_bytes=len(root))
        upload = upload.read_bytes() if isinstance(upload, Path) else upload
        job = {"id": 1, "upload_bytes": len(upload), "stdin_bytes": len(stdin),
               "timeout": PATIENCE, "memory": 1024 * MIB, "disk": 256 * MIB, **fields}
        self.answer = Answer()
        self.send(JOB, json.dumps(job).encode())
        for kind, data in ((UPLOAD, upload), (STDIN, stdin), (ROOT, root)):
            for start in range(0, len(data), MIB):
                self.send(kind, data[start:start + MIB])

    def read_until(self, done):
        answer = self.answer
        while not done(answer):
            assert answer.result is None, (answer.result, answer.log)
            kind, data = self.receive()
            if kind == RESULT:
                answer.result = json.loads(data)
            elif kind == PROGRESS:
                answer.progress.append(json.loads(data))
            elif kind == LOG:
                answer.log += data
            elif kind == PROFILE:
                answer.profile_text += data
            else:
                assert kind == HEARTBEAT
                answer.heartbeats += 1
        return answer

    def finish(self):
        return self.read_until(lambda answer: answer.result)

    def run(self, upload, **fields):
        self.submit(upload, **fields)
        return self.finish()

    def shell(self, script, **fields):
        """Profiles a shell script."""
        return self.run(tar({"run": f"#!/bin/sh\n{script}\n"}), command="run", **fields)

    def close(self):
        self.reader.close()
        self.connection.close()


class Worker(Pipe):
    """A worker started as the server starts one. `wrapper` is a command that execs it."""

    def __init__(self, *flags, program=BIN / "fetchline-worker", wrapper=(), pass_fds=(), **popen):
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [*wrapper, program, "--fd", str(theirs.fileno()), *flags],
                pass_fds=[theirs.fileno(), *pass_fds], **popen)
        super().__init__(ours)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
        self.process.wait(PATIENCE)


def tar(entries, mode="w", executable=False):
    """An archive of name: content, where content is text, bytes, a Path, or TarInfo attributes."""
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode=mode) as archive:
        for name, content in entries.items():
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755 if executable else 0o644
            if isinstance(content, dict):
                for attribute, value in content.items():
                    setattr(entry, attribute, value)
                archive.addfile(entry)
                continue
            data = content.read_bytes() if isinstance(content, Path) else content
            data = data.encode() if isinstance(data, str) else data
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


def processes_with(marker):
    """The ids of the processes, in any sandbox, that have `marker` on their command line."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in path.read_bytes():
                found.append(int(path.parent.name))
        except OSError:
            pass
    return found


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
