"""A project whose suites have the cases that a test chose, from a worker that follows a script."""

import uuid
from pathlib import Path

from support.history import Project, hash_of
from support.scripted_worker import ScriptedWorker, small_profile

PROGRAM = Path("/bin/true").read_bytes()
CRASHED = {"error": {"code": "signal", "detail": "killed by SIGSEGV"}}
COLD = "cold_iteration.l1i.code_misses"


def measured(work=10_000, lines=50, iterations=10, **members):
    """A case that fits the cache. `callee` runs `work` instructions on `lines` lines."""
    def row(name, instructions, misses):
        return {"name": name, "id": name, "module": "main", "code_hash": f"{instructions}.{misses}",
                "stats": {"instructions": instructions, "l1i.misses": misses,
                          "l1i.code_misses": misses, "footprint.instructions": 16 * misses}}
    stats = {"instructions": work + 20_000, "l1i.misses": lines + 60, "l1i.code_misses": lines + 60,
             COLD: lines + 60, "iterations": iterations}
    return {"stats": stats, "reuse": small_profile()["reuse"],
            "functions": [row("caller", 20_000, 60), row("callee", work, lines)], **members}


SAME, SLOW = measured(), measured(work=13_000)


class Suites(Project):
    def send(self, name, ancestors=(), **fields):
        """Queues a suite of a build of its own."""
        return self.service.enqueue(**{
            "binary": ("s", PROGRAM + uuid.uuid4().bytes), "harness": "auto", "branch": "main",
            "project": self.name, "commit": hash_of(name),
            "ancestors": " ".join(map(hash_of, ancestors)), **fields})

    def finish(self, cases=None, fails=False, **members):
        """Ends the next job with these cases, by name, or as a plain job. Gives its order."""
        with ScriptedWorker(self.service) as worker:
            job = worker.take()
            profile = {**small_profile(), "model": {"version": 1, "options": job["options"]},
                       **members}
            if cases is not None:
                profile["suite"] = {"harness": "go", "cases": [
                    {"name": name, **case} for name, case in cases.items()]}
            if fails:
                worker.fail("timeout")
            else:
                worker.succeed(profile)
            self.service.wait(job["id"])
        return job

    def run(self, name, results, ancestors=(), **fields):
        job = self.send(name, ancestors, **fields)
        assert self.finish(results)["id"] == job
        return job

    def judged(self, name, **query):
        return {each["benchmark"]: each for each in self.gate(name, **query).json["benchmarks"]}

    def verdicts(self, name, **query):
        return sorted((each["benchmark"], each["verdict"])
                      for each in self.gate(name, **query).json["benchmarks"])

    def cases(self, job):
        return self.service.get(f"/jobs/{job}/cases").expect(200).json["cases"]

    def overview(self, **query):
        return self.service.get(f"{self.path}/overview", **query).expect(200).json

    def rename(self, old, new):
        return self.service.post(f"{self.path}/renames", data={"from": old, "to": new})
