"""Where a submission runs: a scratch folder, and a confined worker forked from a warm process."""

import json
import os
import re
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from regteach.checking.session import WORKER_ENVIRONMENT, Limits, Session, unconfined
from regteach.errors import UserError

# Imported in the warm process, once, when a notebook first mentions them.
HEAVY = {
    r"matplotlib|rt\.plots": ["matplotlib.pyplot"],
    r"scipy.*\bstats": ["scipy.stats"],
    r"scipy.*\boptimize": ["scipy.optimize"],
    r"scipy.*\b(linalg|special)": ["scipy.linalg", "scipy.special"],
    r"sympy": ["sympy"],
    r"statsmodels": ["statsmodels.api"],
    r"sklearn": ["sklearn.linear_model"],
}
START = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:]; "
    "from regteach.running.zygote import main; main()"
)
NO_CONFINEMENT = (
    "Student code cannot be confined here: {}.\nGrade on Linux 6.2 or later, with Landlock enabled "
    "and libseccomp installed. WSL 2 and the class's JupyterHub both qualify.\nOr pass "
    "--unconfined, which lets every submission read and change all that you can."
)


class Sandbox:
    """Runs one worker at a time, each in an emptied scratch folder."""

    def __init__(self, course: Path, warm_up: list[str], data: Mapping[str, bytes], limits: Limits):
        self.course, self.warm_up, self.data, self.limits = course, warm_up, data, limits
        self.zygote: subprocess.Popen[bytes] | None = None

    @contextmanager
    def session(self, code: str, files: Mapping[str, bytes]) -> Iterator[Session]:
        if self.zygote is None:
            self._start()
        modules = [m for pattern, group in HEAVY.items() if re.search(pattern, code) for m in group]
        try:
            _fill(self.scratch, {**files, **self.data})
            ours, theirs = socket.socketpair()
            with ours, theirs:
                socket.send_fds(self.control, [json.dumps(modules).encode()], [theirs.fileno()])
                theirs.close()
                with (
                    ours.makefile("rb") as replies,
                    suppress(BrokenPipeError, ConnectionResetError),
                    ours.makefile("wb") as requests,
                    closing(Session(requests, replies, self.limits, self.scratch)) as session,
                ):
                    yield session
        finally:
            self.control.send(b"end")
            if self.control.recv(16) != b"ended" or not _emptied(self.scratch):
                self.close()

    def close(self) -> None:
        if self.zygote:
            self.control.close()
            self.zygote.wait()
            self.zygote = None

    def _start(self) -> None:
        if sys.platform != "linux":
            raise UserError(NO_CONFINEMENT.format("this is not Linux"))
        self.scratch = Path(tempfile.mkdtemp(prefix="regteach-"))
        _fill(self.scratch, self.data)
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self.zygote = subprocess.Popen(
                [sys.executable, "-s", "-P", "-c", START, str(theirs.fileno()), *_import_path()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                cwd=self.scratch,
                env=WORKER_ENVIRONMENT | {"IPYTHONDIR": str(self.scratch)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the grader, which then ends this
            )
        settings: dict[str, object] = {"course": str(self.course), "warm_up": self.warm_up}
        settings |= {
            "memory_bytes": self.limits.memory_bytes,
            "cpu_seconds": int(self.limits.total_seconds) + 60,
        }
        assert self.zygote.stdin
        with self.zygote.stdin:
            self.zygote.stdin.write(json.dumps(settings).encode())
        if (reply := self.control.recv(4096)) != b"ready":
            self.close()
            shutil.rmtree(self.scratch, ignore_errors=True)
            raise UserError(NO_CONFINEMENT.format(reply.decode() or "the worker did not start"))
        _emptied(self.scratch)


class NoSandbox(Sandbox):
    """The same limits on time and memory, and no other protection."""

    @contextmanager
    def session(self, code: str, files: Mapping[str, bytes]) -> Iterator[Session]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            _fill(Path(scratch), {**files, **self.data})
            with unconfined(Path(scratch), self.limits) as session:
                yield session


def _import_path() -> list[str]:
    return [entry for entry in sys.path if os.path.isabs(entry)]


def _fill(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _emptied(folder: Path) -> bool:
    """Remove all that is in a folder. The folder stays, since the confinement names it."""
    with suppress(OSError, RecursionError):
        for path in folder.iterdir():
            if path.is_dir():
                path.chmod(stat.S_IRWXU)
                _emptied(path)
                path.rmdir()
            else:
                path.unlink()
    return not any(folder.iterdir())
