"""Results go to standard output; notes, warnings and progress to standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from rich.console import Console
from rich.text import Text

from discrim import progress
from discrim.errors import DiscrimError, OptionError
from discrim.report.terminal import plain

_STYLES = {"Error": "bold red", "Warning": "yellow"}


class Terminal(Console):
    def on_broken_pipe(self) -> None:
        """Rich would end the process, and the warnings would never be shown."""
        raise BrokenPipeError


@contextmanager
def writing(stream: TextIO | None) -> Iterator[None]:
    """Around printing. A reader that has left, as `head` does, has all it wants."""
    try:
        yield
        if stream:
            stream.flush()
    except OSError as error:
        abandon(stream)
        if not isinstance(error, BrokenPipeError):
            raise DiscrimError(f"Could not print the result: {error.strerror}.") from error


def abandon(stream: TextIO | None) -> None:
    """Drop what a stream cannot deliver, on which Python would fail again at exit."""
    if stream:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def remark(kind: str, message: str) -> None:
    line = Text.assemble(
        (f"{kind}: ", _STYLES.get(kind, "dim")), plain(" ".join(message.splitlines()))
    )
    console = Terminal(stderr=True)
    with suppress(DiscrimError), writing(sys.stderr):  # there is nowhere else to say so
        console.print(line, soft_wrap=not console.is_terminal)


def protect(inputs: Iterable[str | Path | None], outputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write over an input or into a folder of inputs."""
    for source in filter(Path.exists, map(Path, filter(None, inputs))):
        for target in filter(None, outputs):
            inside = source.is_dir() and target.resolve().parent == source.resolve()
            inside &= target.suffix in (".csv", ".tsv", ".parquet")
            if inside or (target.exists() and target.samefile(source)):
                raise OptionError(
                    f"Writing {str(target)!r} would change the input {str(source)!r}. Choose "
                    "another name."
                )


@contextmanager
def progress_bars() -> Iterator[None]:
    """Around long work, if there is a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    from rich.progress import Progress

    def listen(items: Iterable[Any], doing: str, total: int | None) -> Iterator[Any]:
        task = bars.add_task(doing, total=total)
        try:
            yield from bars.track(items, total, task_id=task)
        finally:
            bars.remove_task(task)

    with Progress(console=Console(stderr=True), transient=True) as bars, ExitStack() as stack:
        stack.callback(progress.listener.reset, progress.listener.set(listen))
        yield
