"""A real fetchline-server, with its own PostgreSQL and workers, and a client for it.

    @pytest.fixture(scope="module")
    def service():
        with Service() as running:
            yield running

    job = service.run(binary=Path("/bin/true"), project="p")    # submits, waits, must succeed
    service.get(f"/jobs/{job['id']}/profile", format="text").text
"""

import http.client
import json
import re
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

import psycopg2

from support.tree import BIN

PATIENCE = 180  # seconds; generous, because the machine may be busy


def until(condition, patience=PATIENCE):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)

    def expect(self, *statuses):
        assert self.status in statuses, f"{self.status}: {self.body[:2000]!r}"
        return self


@dataclass
class Typed:
    """A file's bytes, with the type of its part."""

    content: bytes
    type: str


def multipart(fields):
    """A Path or a (name, bytes) pair is a file, a list repeats the field, None leaves it out."""
    boundary = uuid.uuid4().hex
    body = []
    for name, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if value is None:
                continue
            if isinstance(value, Path):
                value = (value.name, value.read_bytes())
            header = f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"'
            if isinstance(value, tuple):
                header, value = f'{header}; filename="{value[0]}"', value[1]
            if isinstance(value, Typed):
                header, value = f"{header}\r\nContent-Type: {value.type}", value.content
            content = value if isinstance(value, bytes) else str(value).encode()
            body += [header.encode(), b"\r\n\r\n", content, b"\r\n"]
    return f"multipart/form-data; boundary={boundary}", b"".join(
        [*body, f"--{boundary}--\r\n".encode()])


class Client:
    """Calls a server with one token, or with None. Keyword arguments are the query."""

    def __init__(self, url, token, tls=None):
        self.url, self.token, self.tls = url, token, tls

    def using(self, token):
        return Client(self.url, token, self.tls)

    def connect(self):
        address = urlsplit(self.url).netloc
        if self.tls:
            return http.client.HTTPSConnection(address, timeout=2 * PATIENCE, context=self.tls)
        return http.client.HTTPConnection(address, timeout=2 * PATIENCE)

    def send(self, connection, method, path, *, form=None, data=None, body=None, headers=None,
             **query):
        """`form` is sent as multipart, `data` as JSON, and `body` as it is."""
        sent = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        if form is not None:
            sent["Content-Type"], body = multipart(form)
        if data is not None:
            sent["Content-Type"], body = "application/json", json.dumps(data).encode()
        query = urlencode({name: value for name, value in query.items() if value is not None})
        connection.request(method, f"{path}?{query}" if query else path, body,
                           {**sent, **(headers or {})})
        return connection.getresponse()

    def request(self, method, path, **arguments):
        with closing(self.connect()) as connection:
            response = self.send(connection, method, path, **arguments)
            return Reply(response.status, response.headers, response.read())

    def get(self, path, **arguments):
        return self.request("GET", path, **arguments)

    def post(self, path, **arguments):
        return self.request("POST", path, **arguments)

    def delete(self, path, **arguments):
        return self.request("DELETE", path, **arguments)

    def submit(self, wait=None, **fields):
        """POST /jobs, and its reply."""
        return self.post("/jobs", form=fields, wait=wait)

    def enqueue(self, **fields):
        """The id of a new job."""
        return self.submit(**fields).expect(202).json["id"]

    def job(self, job_id):
        return self.get(f"/jobs/{job_id}").expect(200).json

    def wait(self, job_id):
        """The job once it has ended."""
        job = self.get(f"/jobs/{job_id}", wait=PATIENCE).expect(200).json
        assert job["finished_at"], job
        return job

    def curl(self, *fields, wait=PATIENCE):
        """The job that curl posts, given the arguments of its -F."""
        return json.loads(subprocess.check_output([
            "curl", "-sS", "--fail-with-body", "-H", f"Authorization: Bearer {self.token}",
            *[f"-F{field}" for field in fields], f"{self.url}/jobs?wait={wait}"]))

    def run(self, **fields):
        """A job that has succeeded."""
        job = self.submit(wait=PATIENCE, **fields).expect(200).json
        assert job["state"] == "succeeded", (job["error"], self.get(f"/jobs/{job['id']}/log").body)
        return job

    def profile(self, job_id):
        return self.get(f"/jobs/{job_id}/profile").expect(200).json

    def events(self, job_id):
        """Yields (name, data) as each event comes."""
        with closing(self.connect()) as connection:
            response = self.send(connection, "GET", f"/jobs/{job_id}/events")
            assert response.status == 200, response.read()
            for line in response:
                if line.startswith(b"event: "):
                    yield line[7:].strip().decode(), json.loads(response.readline()[6:])

    def new_token(self, scope, project=None):
        """The secret of a new token for the project, which is made if need be, or for all."""
        reach = {"project": project} if project else {"all_projects": True}
        return self.post("/tokens", data={"name": f"{scope} token", "scope": scope, **reach}
                         ).expect(201).json["token"]


class Service(Client):
    """`flags` go to the server, and `launcher` before it. It keeps its port over restarts.

    Unless it is `durable`, its database does not wait for the disk. That loses nothing when a
    process is killed, only when the machine is.
    """

    def __init__(self, *flags, workers=1, host="127.0.0.1", launcher=(), tls=None,
                 database=None, durable=False):
        super().__init__(None, None, tls)
        self.folder = Path(tempfile.mkdtemp(prefix="fl-"))
        self.folder.chmod(0o755)
        self.data = self.folder / "data"
        self.flags, self.workers, self.launcher = list(flags), workers, list(launcher)
        self.listen = f"{host}:0"
        self.process = None
        self.shared_database, self.durable = database, durable

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()

    def close(self):
        try:
            self.stop()
        finally:
            shutil.rmtree(self.folder)

    @property
    def log(self):
        """All that it wrote, over every start."""
        return (self.folder / "log").read_text(errors="replace")

    def command(self):
        return [str(word) for word in (
            *self.launcher, BIN / "fetchline-server", "--data", self.data, "--listen", self.listen,
            "--workers", self.workers, "--drain", 0, *self.flags,
            *(["--database", self.shared_database] if self.shared_database else []))]

    def start(self):
        with open(self.folder / "log", "a") as log:
            seen = len(self.log)
            self.process = subprocess.Popen(self.command(), stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)

        def address():
            assert self.process.poll() is None, self.log
            return re.search(r"listening on (https?://(\S+))\n", self.log[seen:])

        self.url, self.listen = until(address).groups()
        self.token = (self.data / "admin.token").read_text().strip()
        if not (self.durable or self.shared_database):
            self.sql("ALTER SYSTEM SET fsync = off")
            self.sql("SELECT pg_reload_conf()")
        return self

    def stop(self):
        """Stops it with SIGTERM. It must not have crashed, and must end cleanly."""
        process, self.process = self.process, None
        if process:
            process.send_signal(signal.SIGTERM)
            try:
                assert process.wait(PATIENCE) == 0, self.log
            finally:
                process.kill()

    def kill(self):
        process, self.process = self.process, None
        process.kill()
        process.wait()

    def restart(self):
        self.stop()
        return self.start()

    @property
    def database(self):
        """The connection string of its database, which other servers may share."""
        return self.shared_database or f"host={self.data}/postgres user=fetchline dbname=postgres"

    def children(self, name):
        """The ids of the processes of this name that it started."""
        found = []
        for listing in Path(f"/proc/{self.process.pid}/task").glob("*/children"):
            with suppress(OSError):  # the thread or the child has just ended
                found += [int(pid) for pid in listing.read_text().split()
                          if Path(f"/proc/{pid}/comm").read_text().strip() == name[:15]]
        return found

    def memory(self, line="VmRSS"):
        """Bytes, from that line of its status in /proc."""
        words = Path(f"/proc/{self.process.pid}/status").read_text().split()
        return int(words[words.index(f"{line}:") + 1]) << 10

    def metrics(self):
        lines = self.get("/metrics").expect(200).text.splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if line[0] != "#"}

    def follow(self, path):
        """The page that a reply's `next` names."""
        parts = urlsplit(path)
        return self.get(parts.path, **dict(parse_qsl(parts.query))).expect(200).json

    def until_a_request_waits(self):
        until(lambda: "\nfetchline_http_waiters 1\n" in self.get("/metrics").text)

    def sql(self, statement, *parameters):
        """The rows that the statement gives, if any."""
        with closing(psycopg2.connect(self.database)) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None
