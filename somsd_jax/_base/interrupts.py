"""Ctrl-C ends the program with one line, wherever it lands. It is set up before anything slow is imported."""

import _thread
import os
import signal
import socket
import sys
import threading
from types import FrameType
from typing import Any, NoReturn

from .progress import line_wiped

MESSAGE, STATUS = "somsd: interrupted", 130
_GRACE_SECONDS = 2


def stop_on_interrupts() -> None:
    """A `KeyboardInterrupt` lets a run save its checkpoint, so it is raised wherever it can arrive."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return  # A shell's background job ignores the signal.
    is_heard, show_unraisable = threading.Event(), sys.unraisablehook

    def on_signal(_: int, frame: FrameType | None) -> None:
        is_heard.set()
        if _is_importing(frame):  # A library would turn the exception into an ImportError, or crash.
            _leave()
        raise KeyboardInterrupt

    def on_unraisable(lost: Any) -> None:
        if lost.exc_type is KeyboardInterrupt:  # It landed in a destructor or a callback, which swallow it.
            threading.Timer(0.05, _thread.interrupt_main).start()
        else:
            show_unraisable(lost)

    def watch(signals: socket.socket, _: socket.socket) -> None:
        # Python runs no handler until a call of compiled code returns, but it does write to this socket.
        while signals.recv(1)[0] != signal.SIGINT or is_heard.wait(_GRACE_SECONDS):
            is_heard.clear()
        _leave()

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, on_signal)
    sys.unraisablehook = on_unraisable
    threading.Thread(target=watch, args=(reader, writer), daemon=True).start()


def _is_importing(frame: FrameType | None) -> bool:
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    return frame is not None


def _leave() -> NoReturn:
    with line_wiped():
        print(MESSAGE, file=sys.stderr, flush=True)
        os._exit(STATUS)
