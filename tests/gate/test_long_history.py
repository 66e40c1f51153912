"""What an overview keeps in order to stay quick never shows in its answer."""

import random
from hashlib import md5

from support.history import hash_of

COMMITS = 80


def overview(project):
    return project.service.get(f"{project.path}/overview").expect(200).json


def test_an_older_step_follows_each_change_to_history(project):
    """The oracle is the trend, which is worked out afresh each time."""
    def check():
        steps = [point for point in project.points() if point.get("step", {}).get("change", 0) > 0]
        expected = {name: value for name, value in steps[-1].items()
                    if name not in ("judgement", "case")} if steps else None
        for _ in range(2):
            assert overview(project)["benchmarks"][0].get("last_rise") == expected
        return expected and expected["message"]

    def rerun(number, misses):
        project.add("", misses, commit=md5(str(number).encode()).hexdigest(), branch="main")

    def delete(number):
        [job] = [point["job"] for point in project.points()
                 if point["message"] == f"Change number {number}"]
        project.service.delete(f"/jobs/{job}").expect(204)

    project.add_many(["bench"], COMMITS, "100000 + 10000 * (number >= 3)::int"
                                         " + 10000 * (number >= 20)::int")
    assert check() == "Change number 20"
    for number in range(16):
        project.add(f"new {number}", 120_000)
        if number % 4 == 0:
            assert check() == "Change number 20"
    project.service.post(f"{project.path}/acceptances", data={
        "commit": md5(b"20").hexdigest(), "reason": "Intended"}).expect(201)
    check()
    rerun(20, 110_000)
    assert check() == "Change number 21"
    delete(21)
    assert check() == "Change number 22"
    project.add("rise", 130_000, message="The latest")
    assert check() == "The latest"


def test_the_branches_follow_their_jobs(project):
    chance, jobs = random.Random(1), {}
    for number in range(24):
        if jobs and chance.random() < 0.4:
            job = chance.choice(list(jobs))
            project.service.delete(f"/jobs/{job}").expect(204)
            del jobs[job]
        else:
            branch, time = chance.choice(["main", "a", "b"]), chance.randrange(2000, 2090, 30)
            time += number
            job = project.add(str(number), 1000, branch=branch, commit_time=f"{time}-01-01")
            jobs[job] = time, job, branch, hash_of(str(number))
        latest = {branch: (time, commit) for time, _, branch, commit in sorted(jobs.values())}
        order = sorted(latest, key=lambda name: (name != "main", -latest[name][0], name))
        assert [(each["name"], each["commit"]) for each in overview(project)["branches"]] == [
            (name, latest[name][1]) for name in order]
    assert project.service.get(f"{project.path}/branches", limit=1).json["count"] == len(order)
    project.service.delete(project.path).expect(204)
