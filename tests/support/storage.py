"""Uploads that do not compress, and what the store does with them."""

import random
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.scripted_worker import ScriptedWorker
from support.tree import AS_ROOT

MIB = 1 << 20
PROGRAM = Path("/bin/true")


def noise(seed, mib):
    return random.Random(seed).randbytes(int(mib * MIB))


def send(client, data, project=None):
    """The reply to a job with this standard input."""
    return client.submit(binary=PROGRAM, stdin=("in", data), project=project)


def add(client, data, project=None):
    """The id of such a job, which is canceled so that it is in no worker's way."""
    job = send(client, data, project).expect(202).json["id"]
    client.post(f"/jobs/{job}/cancel").expect(200)
    return job


def read_back(service, job):
    """The standard input that a worker gets for a rerun of the job."""
    service.post(f"/jobs/{job}/rerun").expect(202)
    with ScriptedWorker(service) as worker:
        taken = worker.take()
        worker.succeed()
        assert service.wait(taken["id"])["state"] == "succeeded"
    return taken["stdin"]


def table_bytes(service, pattern="segment_[0-9]+"):
    """What the files of the tables with such names take."""
    return service.sql("SELECT coalesce(sum(pg_total_relation_size(oid)), 0)::bigint FROM pg_class"
                       " WHERE relkind = 'r' AND relname ~ %s", f"^{pattern}$")[0][0]


def stored_bytes(service, place):
    return service.metrics()[f'fetchline_stored_bytes{{place="{place}"}}']


def as_old_chunks(service, job, data):
    """Keeps the job's standard input as releases before schema version 16 did."""
    [(upload,)] = service.sql("SELECT stdin FROM jobs WHERE id = %s", job)
    for number, start in enumerate(range(0, len(data), MIB)):
        chunk = data[start:start + MIB]
        frame = subprocess.check_output(["zstd", "-1", f"--stream-size={len(chunk)}"], input=chunk)
        service.sql("INSERT INTO upload_chunks VALUES (%s, %s, %s)", upload, number, frame)
    service.sql("DELETE FROM upload_pieces WHERE upload = %s", upload)


@contextmanager
def small_disk(folder, mib):
    subprocess.run([*AS_ROOT, "mount", "-t", "tmpfs", "-o", f"size={mib}m", "tmpfs", folder],
                   check=True)
    try:
        yield folder
    finally:
        subprocess.run([*AS_ROOT, "umount", "--lazy", folder], check=True)
