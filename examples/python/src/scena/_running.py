"""Runs a job on a thread of its own, so that the caller's shows progress and takes Ctrl-C."""

import logging
import sys
import threading
import time
from concurrent.futures import Future
from typing import Any

from . import _core

LOGGER = logging.getLogger("scena")
POLL_SECONDS = 0.1
SECONDS_BEFORE_BAR = 1.0


class ProgressBar:
    """Appears only once the work has proved long."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._due = time.monotonic() + SECONDS_BEFORE_BAR
        # A log keeps every redrawing.
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._pause = 0.2 if is_watched else 5.0
        self._bar: Any = None

    def show(self, stage: str, fraction: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._pause
        if self._bar is None:
            from tqdm.auto import tqdm

            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
            self._bar = tqdm(desc=self._title, total=1.0, leave=False, bar_format=layout)
        self._bar.n = fraction
        self._bar.set_description_str(", ".join(filter(None, [self._title, stage])))

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def wait_for(job: _core.Job, title: str, progress: bool) -> _core.Result:
    monitor = _core.Monitor()
    outcome: Future[_core.Result] = Future()
    ended = threading.Event()

    def work() -> None:
        try:
            outcome.set_result(job.run(monitor))
        except BaseException as error:
            outcome.set_exception(error)
        ended.set()

    bar = ProgressBar(title)
    threading.Thread(target=work, name=title).start()
    try:
        done = False
        while not done:
            done = ended.wait(POLL_SECONDS)
            stage, fraction, notes = monitor.poll()
            for note in notes:
                LOGGER.info(note)
            if progress and not done:
                bar.show(stage, fraction)
    finally:
        # After Ctrl-C, the caller may change its arrays only once nothing reads them.
        monitor.stop()
        bar.close()
        ended.wait()
    return outcome.result()
