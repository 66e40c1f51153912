"""What a job can and cannot reach. Every target is a canary that the test itself sets up."""

import glob
import os
import shlex
import socket
import uuid
from pathlib import Path

import pytest

from support.worker import CANCEL, Worker, eventually, processes_with, tar


def unprofiled(worker, script, **fields):
    """Runs a script as `setup`, where the kernel answers and not the engine."""
    return worker.run(tar({"true": Path("/usr/bin/true")}), command="true",
                      setup=["bash", "-c", script], **fields).text


def test_job_sees_only_the_systems_programs_and_libraries(worker):
    text = unprofiled(worker, "echo /*; echo /usr/*; echo /etc/*; echo /tmp/* /work/*")
    root, usr, etc, writable = (set(line.split()) for line in text.splitlines())
    assert root <= {"/bin", "/dev", "/etc", "/fetchline", "/lib", "/lib64", "/proc", "/sbin",
                    "/sys", "/tmp", "/usr", "/work"}
    assert usr <= {"/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec",
                   "/usr/sbin", "/usr/share"}
    assert etc == {"/etc/alternatives", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf",
                   "/etc/passwd", *glob.glob("/etc/java-*-openjdk")}
    assert writable == {"/tmp/*", "/work/true"}


def test_only_three_folders_are_writable(worker):
    script = """for folder in / /dev /dev/shm /etc /fetchline/bin /sys /tmp /usr /usr/lib /work; do
                    if [ -w $folder ]; then echo $folder; fi
                done"""
    assert unprofiled(worker, script).split() == ["/dev/shm", "/tmp", "/work"]


def test_job_has_no_privilege_inside_or_out(worker, guest):
    text = unprofiled(worker, "id -un; grep -E 'CapEff|NoNewPrivs|Seccomp:' /proc/self/status")
    assert text.split() == ["fetchline", "CapEff:", "0" * 16, "NoNewPrivs:", "1", "Seccomp:", "2"]

    marker = str(uuid.uuid4())
    worker.submit(guest("act"), args=["sleep", "0", marker])
    eventually(lambda: processes_with(marker))
    status = Path(f"/proc/{processes_with(marker)[0]}/status").read_text().splitlines()
    worker.send(CANCEL)
    worker.finish()
    assert "0" not in next(line for line in status if line.startswith("Uid:")).split()


def test_nothing_of_the_workers_reaches_the_job(scratch):
    token = scratch / "admin.token"
    token.write_text("canary-in-a-file")
    token.chmod(0o644)
    with token.open() as inherited, Worker(
            env={**os.environ, "SECRET": "canary-in-the-environment"}, cwd=scratch,
            pass_fds=[inherited.fileno()]) as worker:
        text = unprofiled(worker, f"""
            cat {token} /proc/[0-9]*/root{token} /proc/[0-9]*/cwd/admin.token
            cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; ls -l /proc/[0-9]*/fd/; true""")
    assert "No such file" in text
    assert "canary-in" not in text
    assert f"-> {token}" not in text


def test_program_holds_no_descriptor_but_the_standard_three(worker):
    script = "for fd in 3 4 5 6 7 8 9; do if (: >&$fd) 2>/dev/null; then echo $fd; fi; done"
    assert worker.shell(script, setup=["sh", "-c", script]).text == ""


def test_program_cannot_reach_or_stop_its_collector(worker):
    text = worker.shell("""
        [ $PPID = 1 ] && [ "$(cat /proc/1/comm)" = fetchline-colle ] || exit 9
        ls /proc/1/fd; head -c1 /proc/1/mem; kill -STOP $PPID; kill -KILL $PPID; echo alive""").text
    assert text.count("Permission denied") == 2
    assert text.endswith("alive\n")


def test_signal_to_the_whole_group_reaches_the_program_once(worker):
    assert worker.shell('trap "echo got" TERM; kill 0; sleep 0.2').text == "got\n"


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX], ids=["loopback", "abstract"])
def test_listener_on_the_host_is_out_of_reach(worker, family):
    wanted = ("127.0.0.1", 0) if family == socket.AF_INET else f"\0canary-{uuid.uuid4()}"
    with socket.create_server(wanted, family=family) as listener:
        program = (f"import errno, socket; print(socket.if_nameindex(), errno.errorcode["
                   f"socket.socket({int(family)}).connect_ex({listener.getsockname()!r})])")
        text = unprofiled(worker, f"python3 -c {shlex.quote(program)}")
    assert "(1, 'lo')" in text and text.endswith(" ECONNREFUSED\n")


def test_private_loopback_works(worker):
    program = ("import socket; server = socket.create_server(('localhost', 0));"
               "socket.create_connection(server.getsockname()).send(b'hello');"
               "print(server.accept()[0].recv(5))")
    assert unprofiled(worker, f'python3 -c "{program}"') == "b'hello'\n"


def test_denied_system_call_returns_an_error(worker, guest):
    bundle = tar({"calls": guest("calls"), "true": Path("/usr/bin/true")})
    text = worker.run(bundle, command="true", setup=["calls"]).text
    results = dict(line.split() for line in text.splitlines())
    assert (results.pop("prlimit-own"), results.pop("socket-inet")) == ("ok", "ok")
    assert len(results) == 15 and set(results.values()) == {"ENOSYS"}, results


def test_job_sees_nothing_of_another_job_running_or_past(worker):
    leave = "touch /work/left /tmp/left /dev/shm/left; ipcmk -M 4096 >/dev/null; echo ready"
    look = "find /work /tmp /dev/shm -name left; tail -n +2 /proc/sysvipc/shm; cat /proc/*/comm"
    with Worker() as other:
        other.submit(tar({"true": Path("/usr/bin/true")}), command="true",
                     setup=["sh", "-c", f"{leave}; sleep 600"])
        other.read_until(lambda answer: answer.log)
        meanwhile = unprofiled(worker, look)
        other.send(CANCEL)
        other.finish()
        afterwards = unprofiled(other, look)
    for text in (meanwhile, afterwards):
        assert set(text.split()) <= {"fetchline-colle", "bash", "cat"}


def test_job_leaves_no_process_behind(worker, guest):
    marker = str(uuid.uuid4())
    assert worker.run(guest("act"), args=["daemon", "0", marker]).code is None
    assert not processes_with(marker)
    assert Path(f"/proc/{worker.process.pid}/task/{worker.process.pid}/children").read_text() == ""


def test_one_run_cannot_change_the_input_of_the_next(worker):
    text = worker.shell("cat; (echo changed >/dev/stdin) 2>/dev/null; true", stdin=b"given\n",
                        repeat=2).text
    assert text == "[fetchline: run 1 of 2]\ngiven\n[fetchline: run 2 of 2]\ngiven\n"


def test_job_waits_while_another_has_all_the_users_descriptors_in_flight(worker):
    """The kernel's cap is the sender's limit on open files, which is low only for `other`."""
    hold = ("import socket, time; ends = socket.socketpair();"
            "socket.send_fds(ends[0], [b'x'], [0] * 250); print('held', flush=True);"
            "time.sleep(600)")
    worker.submit(tar({}), command="none", setup=["python3", "-c", hold])
    worker.read_until(lambda answer: answer.log)
    with Worker(wrapper=["prlimit", "--nofile=200"]) as other:
        try:
            other.submit(Path("/usr/bin/true"))
            other.read_until(lambda answer: any("stats" in each for each in answer.progress))
        finally:
            worker.send(CANCEL)
            worker.finish()
        assert other.finish().profile["stats"]["instructions"] > 0
