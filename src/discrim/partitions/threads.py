"""A pass on several cores. NumPy and polars let go of the interpreter while they work."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import cache
from itertools import starmap
from time import perf_counter
from typing import Any, TypeVar

from discrim.arrays import one_thread

R = TypeVar("R")
WORTHWHILE = 0.004  # seconds for a piece. Shorter steps only queue for the interpreter


@cache
def _pool(process: int) -> tuple[ThreadPoolExecutor, int]:
    """For each `process`, as threads do not survive a fork."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = min(cores or 1, 8)
    return ThreadPoolExecutor(count, "discrim"), count


def side_by_side(
    f: Callable[..., R],
    pieces: Sequence[Any],
    *others: Iterable[Any],
    most: int = 8,
    least: float = WORTHWHILE,
) -> Iterator[R]:
    """As `map`, with at `most` so many pieces under way at a time.

    Threads are used only if the first piece takes at `least` so many seconds.
    """
    jobs, start = zip(pieces, *others, strict=False), perf_counter()
    if len(pieces) > 2 and not threading.current_thread().name.startswith("discrim"):
        first, seconds = f(*next(jobs)), perf_counter() - start
        yield first
        if seconds > least:
            yield from _in_threads(f, jobs, most)
    yield from starmap(f, jobs)


def _in_threads(f: Callable[..., R], jobs: Iterable[tuple[Any, ...]], most: int) -> Iterator[R]:
    pool, count = _pool(os.getpid())
    running = deque[Future[R]]()
    with one_thread():
        try:
            for job in jobs:
                running.append(pool.submit(copy_context().run, f, *job))
                if len(running) >= min(count + 1, most):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:  # after a fault, nothing may still be writing when its folder is removed
            wait(running)
