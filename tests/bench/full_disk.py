#!/usr/bin/python3
"""Two projects take turns to fill a small ext4 file system with uploads, and one is deleted.

Every segment then has pieces of both, so all that is kept must be moved before any room comes back.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support.service import Service  # noqa: E402
from support.storage import MIB, PROGRAM, add, noise, read_back, send  # noqa: E402
from support.tree import AS_ROOT  # noqa: E402

UPLOAD_MIB = 7


@contextmanager
def ext4(mib: int):
    with tempfile.TemporaryDirectory() as folder:
        image, disk = Path(folder) / "image", Path(folder) / "disk"
        os.chmod(folder, 0o755)
        disk.mkdir()
        subprocess.run(["/sbin/mkfs.ext4", "-q", "-m", "0", image, f"{mib}M"], check=True,
                       stdout=subprocess.DEVNULL)
        subprocess.run([*AS_ROOT, "mount", "-o", "loop", image, disk], check=True)
        try:
            subprocess.run([*AS_ROOT, "chmod", "777", disk], check=True)
            yield disk
        finally:
            subprocess.run([*AS_ROOT, "umount", "--lazy", disk], check=True)


def free_mib(disk: Path) -> int:
    status = os.statvfs(disk)
    return status.f_bavail * status.f_frsize // MIB


def fill(service: Service) -> dict[int, int]:
    """The seed of each job of the project that is kept."""
    kept = {}
    for seed in itertools.count():
        reply = send(service, noise(seed, UPLOAD_MIB), ("kept", "gone")[seed % 2])
        if reply.status != 202:
            print(f"upload {seed + 1} got {reply.expect(507).status}: {reply.json['detail']}")
            return kept
        service.post(f"/jobs/{reply.json['id']}/cancel").expect(200)
        if seed % 2 == 0:
            kept[reply.json["id"]] = seed
    raise AssertionError


def recover(service: Service, upload_mib: int) -> None:
    large = noise("large", upload_mib)
    start, slowest, served = time.monotonic(), 0.0, False
    service.delete("/projects/gone").expect(204)
    while not served or service.sql(
            "SELECT 1 FROM segments WHERE closed OR written * 0.75 >"
            " (SELECT coalesce(sum(stored_bytes), 0) FROM pieces WHERE segment = number)"):
        assert time.monotonic() - start < 900, "the room did not come back"
        asked = time.monotonic()
        service.get("/jobs", limit=10).expect(200)
        slowest = max(slowest, time.monotonic() - asked)
        left = service.get("/healthz").json["storage"]["left_bytes"]
        if not served and left > 2.5 * len(large):
            add(service, large)
            served = True
            print(f"an upload of {upload_mib} MiB was taken after {time.monotonic() - start:.1f} s")
        time.sleep(0.1)
    print(f"all room was back after {time.monotonic() - start:.1f} s; "
          f"the slowest list of jobs meanwhile took {slowest:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=2048, help="the size of the file system")
    size = parser.parse_args().mib
    service = Service(workers=0, durable=True)
    with ext4(size) as disk:
        service.data = disk / "data"
        with service:
            kept = fill(service)
            print(f"{free_mib(disk)} of {size} MiB free;", service.get("/healthz").json["storage"])
            recover(service, size // 32)
            print(f"{free_mib(disk)} of {size} MiB free;", service.get("/healthz").json["storage"])
            assert all(read_back(service, job) == noise(seed, UPLOAD_MIB)
                       for job, seed in kept.items())
            assert "PANIC" not in service.log
            service.workers = 1
            service.restart().run(binary=PROGRAM)
            print(f"the {len(kept)} uploads that were kept are whole, and a new job ran")


if __name__ == "__main__":
    main()
