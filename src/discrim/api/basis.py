"""What a result rests on: its files, and the options that would give it again."""

import hashlib
import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from importlib.metadata import version
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from discrim.api.options import of_analyze
from discrim.keywords import declarations
from discrim.model.saved import model_file
from discrim.options import Options, alternatives
from discrim.tables.files.folders import files_at

Job = TypeVar("Job", bound=Callable[..., Any])
FILES = {"data": "Data", "model": "Rule", "models": "Rule", "policy": "Policy cases"}


@dataclass(frozen=True)
class Input:
    """A file or folder as it was when it was read. Its `name` does not say where it was kept."""

    name: str
    stamps: dict[Path, tuple[int, int]]

    @classmethod
    def of(cls, path: Path, is_model: bool) -> "Input":
        files = [model_file(path)] if is_model else files_at(path)[0] if path.exists() else []
        stamps = {file.resolve(): _stamp(file) for file in files if file.is_file()}
        return cls(path.name if path.is_absolute() else path.as_posix(), stamps)

    def __str__(self) -> str:
        """A folder's checksum is that of its files, one after another."""
        if not self.stamps or any(_stamp(file) != stamp for file, stamp in self.stamps.items()):
            return f"{self.name}, which has no checksum: it was a pipe, or has changed since"
        digest = hashlib.sha256()
        for file in self.stamps:
            with file.open("rb") as opened:
                hashlib.file_digest(opened, lambda: digest)
        size = sum(size for size, _ in self.stamps.values())
        return f"{self.name}, {size:,} bytes, SHA-256 {digest.hexdigest()}"


def _stamp(file: Path) -> tuple[int, int]:
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.is_file() else (0, 0)


@dataclass(frozen=True)
class Basis:
    """`settings` are as a TOML file would hold them, or None for what it could not hold."""

    command: str
    inputs: list[tuple[str, Input | None]]
    settings: dict[str, Any]

    @classmethod
    def of(cls, command: str, given: Mapping[str, Any], groups: Sequence[str]) -> "Basis":
        inputs, settings = list[tuple[str, Input | None]](), dict[str, Any]()
        for name, value in _flattened(given, groups):
            if name not in FILES:
                settings[name] = _setting(name, value)
                continue
            each = [
                Input.of(Path(x), "model" in name) if isinstance(x, str | Path) else None
                for x in (value if name == "models" else [value])
            ]
            names = [x.name for x in each if x]
            inputs += [(FILES[name], x) for x in each]
            settings[name] = None if None in each else names if name == "models" else names[0]
        return cls(command, inputs, settings)

    def facts(self) -> list[tuple[str, str]]:
        unsaved = "Given in Python, and not read from a file"
        files = [(role, str(file or unsaved)) for role, file in self.inputs]
        return [*files, ("Version", f"discrim {version('discrim')}")]

    @property
    def toml(self) -> str:
        lines = (
            f"# Give {name} as a file."
            if value is None
            else f"{name} = {json.dumps(value, ensure_ascii=False)}"
            for name, value in self.settings.items()
        )
        return "\n".join([f"# discrim {self.command} --config THIS_FILE.toml", *lines])


def recorded(command: str) -> Callable[[Job], Job]:
    """Gives a job's result its `basis`, and names its data in the subtitle."""

    def decorate(job: Job) -> Job:
        signature = inspect.signature(job)

        @wraps(job)
        def recording(*arguments: Any, **keywords: Any) -> Any:
            result, given = job(*arguments, **keywords), signature.bind(*arguments, **keywords)
            options = given.arguments.pop("options", {})
            groups = result.sample.groups if result.sample else ()
            result.basis = Basis.of(command, given.arguments | options, groups)
            if name := result.basis.settings["data"]:
                result.subtitle = f"{name} · {result.subtitle}"
            return result

        return cast(Job, recording)

    return decorate


def _flattened(given: Mapping[str, Any], groups: Sequence[str]) -> Iterator[tuple[str, Any]]:
    for name, value in given.items():
        if isinstance(value, Options):  # a `Stepwise`, whose fields yield to keywords
            yield name, True
            yield from ((key, x) for key, x in value.given.items() if key not in given)
        elif name == "priors" and not isinstance(value, str | Mapping | None):
            yield name, dict(zip(groups, value, strict=True))
        elif value is not None and not (isinstance(value, list | tuple | dict) and not value):
            yield name, value


_LISTS = {
    x.field.name for x in declarations(of_analyze()) if Sequence[str] in alternatives(x.field.type)
}


def _setting(name: str, value: Any) -> Any:
    """A Python value in the command line's words."""
    if isinstance(value, Mapping):
        sign = ": " if name in ("edges", "raises", "lowers") else "="
        value = [
            (":".join(map(str, key)) if isinstance(key, tuple) else str(key))
            + sign
            + ",".join(map(str, np.ravel(x)))
            for key, x in value.items()
        ]
    elif isinstance(value, str | Real | np.generic):
        is_label = name in ("scorecard", "interest")
        return str(value) if is_label else value.item() if isinstance(value, np.generic) else value
    texts = list(map(str, value))
    return texts if name in (*_LISTS, "methods") else ",".join(texts)
