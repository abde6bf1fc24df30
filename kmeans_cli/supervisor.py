"""Run programs under supervisord, which restarts them, and leave none of them behind."""

import configparser
import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import psutil
from supervisor import supervisord

STOP_SECONDS = 15

Stages = Sequence[Mapping[str, Sequence[str]]]


def python(*arguments: str) -> list[str]:
    """A command for this interpreter. -P keeps a `worker.py` in the current folder from winning."""
    return [sys.executable, "-P", *arguments]


@contextlib.contextmanager
def running(stages: Stages, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Keep the named commands alive. Stages stop in reverse order; `folder` is scratch space."""
    path = folder / "supervisord.conf"
    with path.open("w") as file:
        _configuration(stages).write(file)
    # Through the environment, a command needs no escaping for the file's syntax.
    commands = {f"SUPERVISED_{n}": shlex.join(c) for stage in stages for n, c in stage.items()}
    # supervisord opens /dev/stdout by name, which fails for the socket that systemd gives and
    # garbles a file opened with `>`. A pipe always works.
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=2, start_new_session=True) as relay,
        subprocess.Popen(
            python("-m", __name__, str(path)),
            stdin=subprocess.PIPE,
            stdout=relay.stdin,
            env=os.environ | commands,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            try:
                process.communicate(b"stop")
            finally:
                _kill_session(process.pid)


def _configuration(stages: Stages) -> configparser.RawConfigParser:
    config = configparser.RawConfigParser()
    config["supervisord"] = {
        "nodaemon": "true",
        "user": str(os.getuid()),
        "loglevel": "warn",
        "logfile": os.devnull,
        "logfile_maxbytes": "0",
        "pidfile": "%(here)s/supervisord.pid",
        "childlogdir": "%(here)s",
        "minfds": "256",
    }
    for priority, programs in enumerate(stages):
        config[f"group:stage{priority}"] = {
            "programs": ",".join(programs),
            "priority": str(priority),
        }
        for name in programs:
            config[f"program:{name}"] = {
                "command": f"%(ENV_SUPERVISED_{name})s",
                "autorestart": "true",
                "startsecs": "0",
                "stopwaitsecs": str(STOP_SECONDS),
                "killasgroup": "true",
                "redirect_stderr": "true",
                "stdout_logfile": "/dev/stdout",
                "stdout_logfile_maxbytes": "0",
            }
    return config


def _kill_session(leader: int) -> None:
    """End all that supervisord has started, orphans included."""
    for pid in set(psutil.pids()) - {os.getpid()}:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)


def _follow_launcher() -> None:
    """Stop when the launcher says so. If it is killed, free the port at once for its successor."""
    was_asked = os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    if not was_asked:
        _kill_session(os.getpid())


if __name__ == "__main__":
    threading.Thread(target=_follow_launcher, daemon=True).start()
    supervisord.main(["--configuration", sys.argv[1]])
