"""The program in guests/web/app, and two commits of it of which the second is a regression."""

import subprocess

from support.history import hash_of
from support.tree import GUESTS

SOURCE = GUESTS / "web" / "app"


def build_app(output, *flags):
    subprocess.check_call(["gcc", "-g", *flags, "-o", output, "left.c", "right.c", "main.cc"],
                          cwd=SOURCE)
    return output


def send_history(service, project, before, after):
    """The ids of the two jobs."""
    fields = {"project": project, "benchmark": "app", "branch": "main"}
    return [service.run(binary=before, commit=hash_of("a"), message="Begin", **fields)["id"],
            service.run(binary=after, commit=hash_of("b"), message="Grow the left step",
                        ancestors=hash_of("a"), **fields)["id"]]
