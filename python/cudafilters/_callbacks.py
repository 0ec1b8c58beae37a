# SPDX-License-Identifier: LGPL-2.1-or-later
"""Calls users' callbacks, and makes the stream wait for them."""

import inspect
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from numbers import Real
from queue import SimpleQueue
from typing import Any, ClassVar

from ._gst import Gst, to_message

Callback = Callable[[Any], object]

# How many messages the stream may be ahead of their callbacks.
MAX_BACKLOG = 4


def check_has_run(result: object) -> None:
    """For the result of a callback. The body of one that is async or yields has not run yet."""
    if inspect.iscoroutine(result):
        result.close()
    if inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise TypeError("a callback is a plain function: it cannot be async, and cannot yield")


def holds_boxes(value: Any, depth: int = 4) -> bool:
    """Whether a callback's result looks like boxes, in any of the forms that models give."""
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list | tuple):
        columns = tuple(getattr(value, "shape", ()))[-1:]
        return columns in ((4,), (5,), (6,), (7,)) or hasattr(value, "boxes")
    if 4 <= len(value) <= 7 and all(isinstance(item, Real) for item in value[:4]):
        return True
    return depth > 0 and any(holds_boxes(item, depth - 1) for item in value)


class Worker:
    """A thread of Python's own. In one of GStreamer's, `threading.local` lasts for one call.

    It serves later runs too, since torch.compile's graphs work only in the thread that made them.
    """

    _idle: ClassVar[list["Worker"]] = []

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        threading.Thread(target=self._work, name="cudafilters-model", daemon=True).start()

    @classmethod
    @contextmanager
    def borrowed(cls) -> Iterator["Worker"]:
        try:
            worker = cls._idle.pop()
        except IndexError:
            worker = cls()
        try:
            yield worker
        finally:
            cls._idle.append(worker)

    def call(self, function: Callable[[], Any]) -> Any:
        result: Future[Any] = Future()
        self._jobs.put((function, result))
        return result.result()

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job[1].set_result(job[0]())
            except BaseException as exception:
                job[1].set_exception(exception)
            # The job's batch would keep its tensor and frames from their pools.
            del job


os.register_at_fork(after_in_child=Worker._idle.clear)


class Listeners:
    """The callbacks for elements' messages."""

    def __init__(self) -> None:
        self.callbacks: dict[Gst.Element, Callback] = {}
        self._room = threading.Semaphore(MAX_BACKLOG)
        self._is_closed = False

    def wait_for_room(self, _: Gst.Bus, message: Gst.Message) -> None:
        """Handles the signal `sync-message`, in the thread that posts."""
        if message.src in self.callbacks:
            while not (self._is_closed or self._room.acquire(timeout=0.05)):
                pass

    def deliver(self, message: Gst.Message) -> None:
        if (callback := self.callbacks.get(message.src)) is None or self._is_closed:
            return
        self._room.release()
        try:
            check_has_run(callback(to_message(message.get_structure())))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """No callback is called from now on, and no element waits."""
        self._is_closed = True
