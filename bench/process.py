"""Running and timing other programs."""

import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]

TIME_LIMIT_SECONDS = 3600


class CaseError(Exception):
    """A case gave no result that can be trusted."""


class TooSlowError(CaseError):
    """A program was stopped at its time limit."""


class NotComparableError(Exception):
    """A case has nothing to compare, through no fault of either side."""


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float


def run(
    *command: str | int | Path, folder: Path | None = None, limit: float = TIME_LIMIT_SECONDS
) -> Finished:
    """Runs a program to its end, timing it by the wall clock."""
    name = Path(str(command[0])).name
    start = time.perf_counter()
    try:
        child = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
        )
    except OSError as error:
        raise CaseError(f"cannot run {command[0]}: {error.strerror}") from None
    # The `timeout` of communicate() polls for the exit, which would add to the shortest timings.
    watchdog = threading.Timer(limit, child.kill)
    watchdog.daemon = True
    watchdog.start()
    output, errors = child.communicate()
    seconds = time.perf_counter() - start
    watchdog.cancel()
    if seconds >= limit:
        raise TooSlowError(f"{name} did not finish in {limit:g} s")
    if child.returncode:
        message = " ".join((errors or output).split())
        raise CaseError(f"{name} ended with status {child.returncode}: {message[:400]}")
    return Finished(output, seconds)


def conda_prefix(name: str, version: str) -> Path:
    """A conda-forge package's folder in the user's cache, which the first call fills."""
    script = Path(__file__).parent.parent / "packaging" / "scripts" / "conda-prefix"
    done = subprocess.run([script, name, version], stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise CaseError(f"cannot install {name} {version}")
    return Path(done.stdout.rstrip("\n"))
