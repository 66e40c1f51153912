"""A run whose threads all wait for each other ends at once, and says where they wait."""

from support.probe import collect

VIRTUAL = ["--clock=virtual"]


def test_threads_that_lock_crosswise_are_named(built):
    run = collect(built("turns"), "mutexes", options=VIRTUAL, status=1)
    heading, *lines = run.stderr.splitlines()
    assert "The program is deadlocked" in heading
    assert len(lines) == 3 and all("1 thread of turns, in the system call futex" in line
                                   for line in lines)
    assert "join" in lines[0] and lines[0].endswith(", called from lock_crosswise, from main")
    assert lines[1].endswith("pthread_mutex_lock, called from left_then_right")
    assert lines[2].endswith("pthread_mutex_lock, called from right_then_left")
    assert run.instructions("left_then_right") > 0


def test_each_process_is_named(built):
    lines = collect("sh", "-c", f"{built('turns')} pipe; true", options=VIRTUAL,
                    status=1).stderr.splitlines()[1:]
    assert [line.split(":")[0].split(", ")[1] for line in lines if "read_own_pipe" in line] in (
        ["in the system call wait4", "in the system call read"],
        ["in the system call read", "in the system call wait4"])
    assert len(lines) == 3


def test_a_process_that_is_not_profiled_is_named_by_its_last_function(built):
    run = collect(built("turns"), "mutexes", options=[*VIRTUAL, "--process=other"], status=1)
    assert "deadlocked" in run.stderr and "libc.so.6+0x" in run.stderr
