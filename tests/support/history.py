"""Two ways to make a project's history: a real git repository, or jobs with chosen counts."""

import hashlib
import json
import os
import subprocess
import uuid
from urllib.parse import quote

from support.tree import BIN, GUESTS

SHOP = (GUESTS / "gate" / "shop.c").read_text()
BUILD_SHOP = "gcc -O1 -g -fno-toplevel-reorder -o shop shop.c"

COPIED = ("benchmark, branch, commit, commit_time, message, ancestors, kind, upload, args, env,"
          " stdin, inputs_hash, options, model, engine, libraries, state, lease_until,"
          " finished_at, error_code, error_detail, labels, merged_into, pull_requests,"
          " load, warmup")

# One transaction, so that the job is never judged without its counts.
ADD_JOB = f"""
INSERT INTO jobs (project_id, {COPIED}) SELECT (SELECT id FROM projects WHERE name = %s), {COPIED}
FROM jsonb_populate_record((SELECT jobs FROM jobs WHERE id = %s), %s);
UPDATE measurements SET (spread, placement, variation) = (
    SELECT spread, placement, variation FROM jsonb_populate_record(NULL::measurements, %s))
WHERE job_id = currval('jobs_id_seq');
INSERT INTO measurement_stats
SELECT currval('measurements_id_seq'), name, coalesce((%s::jsonb ->> name)::numeric, value)
FROM job_stats WHERE job_id = %s AND name <> ALL (%s::text[]);
INSERT INTO measurement_profiles SELECT currval('measurements_id_seq'), data
FROM measurements JOIN measurement_profiles ON measurement_id = id WHERE job_id = %s;
SELECT currval('jobs_id_seq')
"""

# The template's program under another hash, since identical uploads are never a regression.
# It goes in its job's transaction, or the server would remove it as unused.
COPY_UPLOAD = """
WITH original AS (SELECT upload, %s AS copy FROM jobs WHERE id = %s),
     added AS (INSERT INTO uploads (sha256, bytes, stored)
               SELECT copy, bytes, true FROM original JOIN uploads ON sha256 = upload)
INSERT INTO upload_pieces SELECT copy, start, piece FROM original JOIN upload_pieces USING (upload)
"""

ADD_MANY = """
INSERT INTO jobs (project_id, benchmark, commit, commit_time, message, branch, upload, command,
                  options, model, engine, libraries, state, finished_at)
SELECT (SELECT id FROM projects WHERE name = %s), name, md5(number::text),
       now() - (last - number) * interval '1 hour', 'Change number ' || number, branch, upload,
       'build-' || number, options, model, engine, libraries, state, finished_at
FROM jobs, (VALUES (%s)) commits (last), generate_series(1, last) number, unnest(%s) name
WHERE id = %s ORDER BY number;
INSERT INTO measurement_stats SELECT id, name, MISSES
FROM (SELECT *, split_part(subject, ' ', 3)::integer AS number FROM history
      WHERE project_id = (SELECT id FROM projects WHERE name = %s)) added,
     unnest('{l1i.misses,l1i.code_misses,capacity.l1i.misses}'::text[]) name;
ANALYZE
"""


def with_cold_code(source, size):
    """The shop with a function that is never called between two hot ones."""
    unused = f'APART static void unused(void) {{ __asm__(".skip {size - 1}, 0x90"); }}'
    return source.replace("/* cold code */", unused)


def hash_of(name):
    return hashlib.sha1(name.encode()).hexdigest()


class Project:
    """A new project whose jobs are copies of a real one, with other counts. Commits are given by
    short names, which stand for their hashes."""

    def __init__(self, service, template, name=None):
        self.service, self.template = service, template
        self.name = name or uuid.uuid4().hex
        self.path = f"/projects/{quote(self.name, safe='')}"
        service.post("/projects", data={"name": self.name}).expect(201)

    def add(self, name, misses, ancestors=(), stats=None, lacking=(), **columns):
        """The new job's id. Code misses and the capacity model move as `misses` does, unless
        `stats` says. It is `lacking` the statistics so named."""
        copy = () if "upload" in columns else (uuid.uuid4().hex * 2, self.template)
        if copy:
            columns["upload"] = copy[0]
        state = columns.setdefault("state", "succeeded")
        columns = {"commit": hash_of(name), "ancestors": [hash_of(each) for each in ancestors],
                   "benchmark": "bench", **columns}
        if state == "running":
            columns.update(lease_until="infinity", finished_at=None)
        if state == "failed":
            columns.update(error_code="exit_status", error_detail="exited with status 1")
        counts = {"l1i.misses": misses, "l1i.code_misses": misses, "capacity.l1i.misses": misses,
                  **(stats or {})}
        [(job,)] = self.service.sql(
            f"{COPY_UPLOAD};{ADD_JOB}" if copy else ADD_JOB, *copy, self.name, self.template,
            json.dumps(columns), json.dumps(columns), json.dumps(counts), self.template,
            list(lacking), self.template)
        return job

    def add_many(self, benchmarks, commits, misses="1000"):
        """Commits on main, each with all these benchmarks. They have L1i misses and nothing else,
        which `misses` gives as SQL of `benchmark` and the commit's `number`."""
        self.service.sql(ADD_MANY.replace("MISSES", misses), self.name, commits, benchmarks,
                         self.template, self.name)

    def gate(self, name, **query):
        return self.service.get(f"{self.path}/gate", **{"commit": hash_of(name), **query})

    def verdict(self, name, **query):
        reply = self.gate(name, **query)
        return reply.status, reply.json["verdict"]

    def points(self, **query):
        reply = self.service.get(f"{self.path}/trend", **{"benchmark": "bench", **query})
        return reply.expect(200).json["points"]

    def set_rules(self, *rules):
        return self.service.request("PUT", f"{self.path}/rules", data={"rules": rules})

    def accept(self, name, **members):
        return self.service.post(f"{self.path}/acceptances",
                                 data={"commit": hash_of(name), "reason": "Intended", **members})


class Repository:
    """A git repository in which the client runs, apart from this machine's git and CI settings."""

    def __init__(self, folder, service, project):
        self.folder, self.service, self.project = folder, service, project
        self.environment = {
            "PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1",
            "FETCHLINE_URL": service.url, "FETCHLINE_TOKEN": service.token,
            "FETCHLINE_PROJECT": project, "GIT_AUTHOR_NAME": "test", "GIT_COMMITTER_NAME": "test",
            "EMAIL": "test@example.invalid"}

    @classmethod
    def create(cls, folder, service, branch="main"):
        folder.mkdir()
        repository = cls(folder, service, uuid.uuid4().hex)
        repository.git("init", "--initial-branch", branch)
        return repository

    def clone(self, *flags):
        folder = self.folder.with_name(uuid.uuid4().hex)
        self.git("clone", *flags, self.folder.as_uri(), folder)
        return Repository(folder, self.service, self.project)

    def start(self, *command, **variables):
        return subprocess.Popen([str(word) for word in command], cwd=self.folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                env={**self.environment, **variables})

    def run(self, *command, status=0, **variables):
        """Runs a command here. It must exit with `status`."""
        process = self.start(*command, **variables)
        output, errors = process.communicate()
        assert process.returncode == status, output + errors
        return subprocess.CompletedProcess(command, status, output, errors)

    def git(self, *arguments, **variables):
        return self.run("git", *arguments, **variables).stdout.strip()

    def commit(self, message, files=None, **variables):
        for name, text in (files or {}).items():
            (self.folder / name).write_text(text)
            self.git("add", name)
        self.git("commit", "--allow-empty", "--message", message, **variables)
        return self.git("rev-parse", "HEAD")

    def fetchline(self, *arguments, **settings):
        return self.run("fetchline", *arguments, **settings)
