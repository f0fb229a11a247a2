"""Calls of libbmod. Each runs on a thread of its own, so that the caller's can hear Ctrl-C and show progress."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from ._errors import BmodError
from ._library import Arguments, ffi, lib, text

SECONDS_BETWEEN_UPDATES = 0.25
# Chains stop within a step, but an approximation does not listen.
SECONDS_TO_STOP = 1


def _print(start: Any, length: int) -> None:
    sys.stderr.write(str(ffi.buffer(start, length), "utf-8", "replace"))


_printer = ffi.callback("void(char *, size_t)", _print)
lib.bmod_on_print(_printer)


class Progress:
    """The listener of long work, through which it is also cancelled."""

    def __init__(self, quiet: bool) -> None:
        self.is_cancelled = False
        self.listener = {
            "hear": ffi.callback("bool(void *, char *, double)", self._hear)
        }
        self._is_wanted = not quiet and (
            "ipykernel" in sys.modules or sys.stderr.isatty()
        )
        self._line, self._width = "", 0

    def _hear(self, _: Any, phase: Any, share: float) -> bool:
        self._line = f"{text(phase)}: {share:.0%}"
        return not self.is_cancelled

    def show(self) -> None:
        if self._is_wanted and self._line:
            print(self._line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = max(self._width, len(self._line))

    def erase(self) -> None:
        if self._width:
            print(" " * self._width, end="\r", file=sys.stderr, flush=True)


def _error_of(fault: Any) -> BmodError:
    return BmodError(
        text(fault.text),
        text(fault.file) or None,
        fault.line or None,
        fault.column or None,
        fault.row or None,
    )


def call(
    function: Callable[..., Any],
    *values: object,
    keeping: Arguments,
    release: Callable[[Any], None] | None = lib.bmod_free,
    progress: Progress | None = None,
) -> Any:
    """The result frees itself. At Ctrl-C, work that has a listener stops; any other is left to end unheard."""
    outcome: Future[Any] = Future()

    def work(_: object) -> None:
        fault = ffi.new("BmodError *")
        try:
            result = function(*values, fault)
        except (TypeError, OverflowError) as mistake:
            outcome.set_exception(mistake)
            return
        if result:
            outcome.set_result(ffi.gc(result, release) if release else result)
        else:
            outcome.set_exception(_error_of(fault))

    threading.Thread(target=work, args=((keeping, progress),), daemon=True).start()
    try:
        while wait([outcome], SECONDS_BETWEEN_UPDATES).not_done:
            if progress:
                progress.show()
    except BaseException:
        if progress:
            progress.is_cancelled = True
            wait([outcome], SECONDS_TO_STOP)
        raise
    finally:
        if progress:
            progress.erase()
    return outcome.result()
