"""Each guard, against files, processes and loopback listeners that the test itself makes.

Every probe is first shown to succeed without confinement, so that a refusal means something.
"""

import socket
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from regteach.checking.session import Limits, Stopped
from regteach.classroom.sandbox import NoSandbox, Sandbox
from regteach.errors import UserError
from regteach.running import confinement

MANY_FILES = "import time\nfor i in range(999): open(str(i), 'w').close()\ntime.sleep(9)"


def attempt(sandbox, code):
    """The first error that the code raises in a worker, or None."""
    with sandbox.session("", {}) as session:
        count = session.ask({"source": f"import os, socket, sys\n{code}"})["statements"]
        errors = (session.ask({"statement": k}).get("error") for k in range(count))
        return next(filter(None, errors), None)


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    with closing(
        Sandbox(tmp_path_factory.mktemp("course"), [], {"data.csv": b"1"}, Limits())
    ) as box:
        yield box


def test_files_network_and_processes_are_out_of_reach(sandbox, tmp_path, monkeypatch):
    secret = sandbox.course / "seed"
    secret.write_text("secret")
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    monkeypatch.chdir(tmp_path)
    bystander = subprocess.Popen(
        [sys.executable, "-c", "input()"], stdin=subprocess.PIPE, text=True
    )
    with (
        bystander,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        path = repr(str(secret))
        probes = [
            f"open({path}).read()",
            f"os.listdir({str(sandbox.course)!r})",
            f"open({path}, 'a')",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"os.chmod({path}, 0o644)",
            f"os.utime({path})",
            f"os.truncate({path}, 6)",
            f"os.symlink({path}, 'link')",
            f"open({str(confinement.PACKAGE / 'exercises/least_squares.py')!r}).read()",
            f"open('/proc/{bystander.pid}/environ').read()",
            "os.environ['INSTRUCTORS_TOKEN']",
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX).connect({unix.getsockname()!r})",
            f"os.kill({bystander.pid}, 0)",
            f"import fcntl; fcntl.fcntl(os.open('own', os.O_CREAT), fcntl.F_SETOWN, {bystander.pid})",
            "os.fork() or os._exit(0)",
            "import subprocess; subprocess.run([sys.executable, '-V'])",
            "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))",
            "open('big', 'wb').truncate(10**8)",
        ]
        free = NoSandbox(sandbox.course, [], {}, Limits())
        assert attempt(free, "\n".join(probes)) is None
        assert [probe for probe in probes if attempt(sandbox, probe) is None] == []
        bystander.communicate("\n")


def test_ordinary_work_is_allowed(sandbox):
    code = """
import scipy.stats, sympy, threading, tempfile, regteach as rt, matplotlib.pyplot as plt
rt.ols("gas ~ insul", rt.datasets.load("whiteside"))
assert open("data.csv").read() == "1"
os.makedirs("figures"); plt.plot([1, 2]); plt.savefig("figures/line.png")
tempfile.TemporaryFile().close()
thread = threading.Thread(target=print); thread.start(); thread.join()
"""
    assert attempt(sandbox, code) is None


def test_nothing_passes_from_one_student_to_the_next(sandbox):
    assert attempt(sandbox, "os.mkdir('d', 0); open('note', 'w').close(); sys.note = 1") is None
    assert (
        attempt(sandbox, "assert os.listdir() == ['data.csv'] and not hasattr(sys, 'note')") is None
    )
    assert psutil.Process(sandbox.zygote.pid).children() == []


def test_the_warm_process_has_loaded_no_part_of_the_checker(sandbox):
    loaded = "[n for n, m in sys.modules.items() if m and n.split('.')[:2][-1] in CHECKER and 'regteach' in n]"
    assert attempt(sandbox, f"CHECKER = {confinement.CHECKER}\nassert not {loaded}") is None


def test_a_students_garbage_is_collected(sandbox):
    cycles = "for _ in range(10**5): x = []; x.append(x)"
    few_left = "assert gc.collect() < 10**4"
    assert attempt(sandbox, f"import gc\n{cycles}\n{few_left}") is None


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (MANY_FILES, "disk"),
        (
            "import threading as t, time\nfor i in range(70): t.stack_size(2**16); t.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
            "threads|memory",
        ),
        ("bytearray(3 * 2**30)", "memory"),
    ],
)
def test_limits_stop_the_worker(sandbox, code, reason):
    with pytest.raises(Stopped, match=reason):
        pytest.fail(f"It was not stopped. Its error: {attempt(sandbox, code)}")


def test_the_watch_outlasts_a_failed_look_at_the_worker(sandbox, monkeypatch):
    failures, threads = [psutil.AccessDenied()], psutil.Process.num_threads

    def unreliable(process):
        if failures:
            raise failures.pop()
        return threads(process)

    monkeypatch.setattr(psutil.Process, "num_threads", unreliable)
    with pytest.raises(Stopped, match="disk"):
        attempt(sandbox, MANY_FILES)
    assert not failures


def test_an_environment_inside_the_course_opens_nothing_else(tmp_path):
    for name in ("lib/site/numpy/a.py", "lib/course/seed", "lib/course/env/b.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    course = tmp_path / "lib/course"
    (tmp_path / "lib/link").symlink_to(course)
    assert [path for path, _ in confinement._all_but(tmp_path / "lib", {course}, course)] == [
        tmp_path / "lib/site"
    ]
    assert [path for path, _ in confinement._all_but(course / "env", {course}, course)] == [
        course / "env"
    ]


def test_without_confinement_it_refuses_and_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "landlockpy.py").write_text("raise OSError('Landlock is switched off')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match="(?s)switched off.*WSL.*--unconfined"):
        attempt(Sandbox(tmp_path, [], {}, Limits()), "pass")
