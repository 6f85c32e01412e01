"""An analysis kept in a TOML file, under the same names as on the command line."""

import tomllib
from pathlib import Path

from cyclopts.config import Dict

from discrim.errors import OptionError

PATHS = ("data", "model", "output", "policy", "workbook")


def from_file(tokens: list[str]) -> Dict | None:
    """The options in the file after `--config`. Paths in it are relative to the file."""
    words = [
        word
        for token in tokens
        for word in (token.split("=", 1) if token.startswith("--config=") else [token])
    ]
    for name in words[words.index("--config") + 1 :][:1]:
        try:
            settings = tomllib.loads(Path(name).read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise OptionError(
                f"Could not read {name}: {getattr(error, 'strerror', error)}."
            ) from None
        if tables := [key for key, value in settings.items() if isinstance(value, dict)]:
            raise OptionError(
                f"In {name}, {tables[0]} is a table. Give it as on the command line: costs = "
                '["bad:good=5"].'
            )
        settings = {key.replace("_", "-"): value for key, value in settings.items()}
        for key in settings.keys() & PATHS:
            settings[key] = str(Path(name).parent / str(settings[key]))
        return Dict(settings, use_commands_as_keys=False, source=name)
    return None
