#!/usr/bin/python3
"""The gate, the front page and the server's idle work, with 10,000 and 1,000,000 measurements.

One project has the same benchmarks in both databases, and a hundred times the commits in the
larger. Every other commit is on a pull request's own branch. A third of the benchmarks are flat,
a third drift with no step, and a third step up every 300 commits.

All but the latest commits are put in by SQL with the triggers off, already judged, and with the
three statistics that trends show most.
"""

import argparse
import statistics
import sys
import time
from contextlib import ExitStack
from hashlib import md5
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from bench.history import processor_seconds  # noqa: E402
from support.service import Service, until  # noqa: E402

SIZES = 10_000, 1_000_000
LATEST = 6  # commits that go through the triggers, and that the server judges
STALE = """
SELECT 1 FROM history_changes UNION ALL
SELECT 1 FROM projects WHERE (SELECT min(revision) FROM judgements WHERE project_id = projects.id)
    < rules_revision
"""

# An even commit is on main, and an odd one on a branch from the even one before it.
ADD_JOBS = """
INSERT INTO jobs (project_id, benchmark, commit, branch, commit_time, message, ancestors, upload,
    command, options, model, engine, libraries, conditions_hash, state, created_at, finished_at)
SELECT project_id, 'bench-' || kind_of, md5(number::text),
    CASE number %% 2 WHEN 0 THEN 'main' ELSE 'pull-' || number END, moment, 'Change ' || number,
    ARRAY[md5((number - 2 + number %% 2)::text), md5((number - 4 + number %% 2)::text)], upload,
    'build-' || number, options, model, engine, libraries, conditions_hash, 'succeeded', moment,
    moment
FROM (SELECT * FROM jobs WHERE id = 1 OFFSET 0) template,
    generate_series(%(first)s, %(last)s) number,
    LATERAL (SELECT now() - (%(commits)s - number) * interval '5 minutes') at (moment),
    generate_series(1, %(benchmarks)s) kind_of;
"""
NUMBERS = "split_part(benchmark, '-', 2)::integer, split_part(%s, ' ', 2)::integer"
MISSES = """
LATERAL (VALUES (%s)) numbers (kind_of, number), LATERAL (VALUES (100000 + CASE kind_of %%%% 3
    WHEN 0 THEN 0 WHEN 1 THEN abs(number %%%% 400 - 200) * 20 ELSE number / 300 %%%% 50 * 20000 END
)) counted (missed)
"""
FILL = f"""
SET session_replication_role = replica;
{ADD_JOBS}
INSERT INTO measurements (id, job_id, benchmark, placed_at, placed_id, project_id, kind, state,
    commit, branch, parent, subject, conditions_hash, misses, code_misses)
SELECT id, id, benchmark, commit_time, id - kind_of + 1, project_id, kind, state, commit, branch,
    ancestors[1], message, conditions_hash, missed, missed
FROM jobs, {MISSES % (NUMBERS % "message")} WHERE id > 1;
SELECT setval('measurements_id_seq', max(id)) FROM measurements;
INSERT INTO measurement_stats
SELECT id, name, CASE name WHEN 'instructions' THEN 1e7 ELSE misses END
FROM history, unnest('{{instructions,l1i.code_misses,l1i.misses}}'::text[]) name;
INSERT INTO judgements (project_id, measurement_id, revision, verdict, detail, rests_on,
    baseline_id, baseline_commit, baseline_source, base_id, base_job, head_id, head_job)
SELECT project_id, id, (SELECT rules_revision FROM projects), 'pass', 'No rule is broken.',
    ARRAY[judgement_key(project_id, benchmark, left(commit, 7)),
          judgement_key(project_id, benchmark, left(parent, 7))],
    base, parent, 'ancestor', base, base, id, id
FROM history, greatest(2, id - %(benchmarks)s * (2 - (branch <> 'main')::integer)) base;
INSERT INTO branches SELECT project_id, branch, max(placed_at) FROM history GROUP BY 1, 2;
"""
# One transaction, so that no job is judged without its counts.
ADD_COMMITS = f"""
{ADD_JOBS}
INSERT INTO measurement_stats
SELECT id, name, CASE WHEN name IN ('l1i.misses', 'l1i.code_misses') THEN missed
    WHEN name = 'instructions' THEN 1e7 ELSE value END
FROM (SELECT * FROM measurements ORDER BY id DESC
      LIMIT %(benchmarks)s * (%(last)s - %(first)s + 1)) added,
    {MISSES % (NUMBERS % "subject")}, (SELECT name, value FROM job_stats WHERE job_id = 1) template;
INSERT INTO measurement_profiles
SELECT id, (SELECT data FROM measurement_profiles WHERE measurement_id = 1)
FROM measurements ORDER BY id DESC LIMIT %(benchmarks)s * (%(last)s - %(first)s + 1);
"""


class History(Service):
    def fill(self, size, benchmarks):
        self.benchmarks, self.commits = benchmarks, size // benchmarks - LATEST
        self.run(binary=Path("/bin/true"), project="p")
        self.sql("ALTER SYSTEM SET full_page_writes = off")
        self.sql("SELECT pg_reload_conf()")
        self.sql(FILL % {"first": 1, "last": self.commits, "commits": self.commits,
                         "benchmarks": benchmarks})
        self.sql("VACUUM ANALYZE")
        self.add(LATEST)
        self.settle()

    def add(self, count):
        first, self.commits = self.commits + 1, self.commits + count
        self.sql(ADD_COMMITS % {"first": first, "last": self.commits, "commits": first - 1,
                                "benchmarks": self.benchmarks})

    def settle(self):
        until(lambda: not self.sql(STALE))

    def advance(self):
        """Adds a commit on a branch and one on main, which are yet to be judged."""
        self.settle()
        self.add(2)


def commit_of(number):
    return md5(str(number).encode()).hexdigest()


def get(path, **query):
    return lambda service: service.get(path, **query).expect(200)


def gate(service):
    service.get("/projects/p/gate", commit=commit_of(service.commits)).expect(200)


def measure(services, rounds, work, prepare=lambda service: None):
    """Each service's medians in milliseconds: by the clock, and of the processor time of the server
    and its database. They take turns, so that a busy moment falls on both."""
    samples = [[] for _ in services]
    for _ in range(rounds):
        for service, own in zip(services, samples):
            prepare(service)
            before, start = processor_seconds(service), time.perf_counter()
            work(service)
            own.append((time.perf_counter() - start, sum(
                now - before.get(pid, 0) for pid, now in processor_seconds(service).items())))
    return [[1000 * statistics.median(column) for column in zip(*own)] for own in samples]


def compare(services, rounds):
    front_page = get("/projects/p/overview", stat="auto", worst=5)
    print(f"| Milliseconds | Clock, {SIZES[0]:,} | {SIZES[1]:,} | Ratio"
          f" | Processor, {SIZES[0]:,} | {SIZES[1]:,} | Ratio |\n" + "| --- " * 7 + "|")
    for name, *how in [
            ("The gate", rounds, gate),
            ("The gate, after a new commit", rounds // 2, gate, History.advance),
            ("The front page", rounds, front_page),
            ("The front page, after a new commit", rounds // 2, front_page, History.advance),
            ("The front page, after a start", 3, front_page, History.restart),
            ("Judging a commit in the background", 5, History.settle, History.advance),
            ("An idle second", 5, lambda service: time.sleep(1)),
            ("Ten branches", 5, get("/projects/p/branches", limit=10)),
            ("The queue", rounds // 2, get("/jobs", state="queued,running")),
            ("The failed jobs", rounds // 2, get("/jobs", state="failed")),
            ("The jobs of an old commit", rounds // 2, get("/jobs", commit=commit_of(3))),
            ("The jobs of an old branch", rounds // 2, get("/jobs", project="p", branch="pull-3"))]:
        print(f"| {name} |" + "".join(f" {small:.1f} | {large:.1f} | {large / small:.2f} |"
                                      for small, large in zip(*measure(services, *how))),
              flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--benchmarks", type=int, default=20)
    benchmarks = parser.parse_args().benchmarks
    with ExitStack() as stack:
        services = [stack.enter_context(History()) for _ in SIZES]
        for service, size in zip(services, SIZES):
            service.fill(size, benchmarks)
        compare(services, 25)


if __name__ == "__main__":
    main()
