"""Pieces kept on disk between passes. Their large arrays are mapped, and so cost nothing unread."""

import mmap
import pickle
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from discrim.errors import DiscrimError

LARGE = 2**22  # bytes


class Spill:
    """A private temporary folder that lasts as long as something can read from it."""

    def __init__(self, pieces: Iterable[object] = ()) -> None:
        self.folder, self.mapped = Path(tempfile.mkdtemp(prefix="discrim-")), dict[int, int]()
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        for i, piece in enumerate(pieces):
            self.write(piece, i)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled copy outlives the folder, so it takes the pieces along."""
        return Spill, (list(map(self.read, range(len(self.mapped)))),)

    def write(self, piece: object, i: int) -> None:
        large: list[memoryview] = []

        def is_small(buffer: pickle.PickleBuffer) -> bool:
            large.extend([buffer.raw()] * (buffer.raw().nbytes >= LARGE))
            return buffer.raw().nbytes < LARGE

        rest = memoryview(pickle.dumps(piece, 5, buffer_callback=is_small))
        try:
            for k, part in enumerate([rest, *large]):
                (self.folder / f"{i}.{k}").write_bytes(part)
        except OSError as error:
            raise DiscrimError(
                f"Could not keep the coded rows in {str(self.folder.parent)!r}: "
                f"{error.strerror}. Make room there, or set TMPDIR to another folder."
            ) from error
        self.mapped[i] = len(large)

    def read(self, i: int) -> Any:
        rest, *large = (self.folder / f"{i}.{k}" for k in range(self.mapped[i] + 1))
        return pickle.loads(rest.read_bytes(), buffers=map(_mapped, large))


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
