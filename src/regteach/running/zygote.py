"""A warm process that forks one confined worker at a time.

It starts with an empty environment and sees only the released notebook. A student's cells go
straight to the child, so nothing of one student is in the memory that the next one inherits.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from regteach.running.worker import Worker, seed_global_generators


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings, scratch = json.load(sys.stdin), Path.cwd()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        from regteach.running.confinement import Confinement

        confinement = Confinement(scratch, Path(settings["course"]))
    except Exception as error:
        control.send(f"{error}".encode())
        return
    worker, child = Worker(), 0
    worker.warm_up(settings["warm_up"])
    control.send(b"ready")
    try:
        while True:
            message, channels, *_ = socket.recv_fds(control, 4096, 1)
            if not message:
                return
            if not channels:
                child = _end(child)
                control.send(b"ended")
                continue
            for module in json.loads(message):
                with suppress(ImportError):
                    import_module(module)
            gc.freeze()  # or the child's collector would copy every page just to look at it
            if (child := os.fork()) == 0:
                control.close()
                _serve(worker, confinement, channels[0], settings)
            os.close(channels[0])
    finally:
        _end(child)
        os.chdir(scratch.parent)
        shutil.rmtree(scratch, ignore_errors=True)


def _serve(worker: Worker, confinement: Any, channel: int, settings: dict[str, Any]) -> NoReturn:
    try:
        gc.enable()  # `sandbox.START` turned it off, for quicker imports
        os.dup2(1, 2)
        os.environ["HOME"] = os.getcwd()
        seed_global_generators()
        confinement.apply(settings["memory_bytes"], settings["cpu_seconds"])
        worker.serve(os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"))
    finally:
        os._exit(1)


def _end(child: int) -> int:
    if child:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    return 0
