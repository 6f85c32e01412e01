"""An analysis kept in a TOML file, under the same names as on the command line."""

import tomllib
from argparse import ArgumentParser
from pathlib import Path

from cyclopts.config import Dict

from discrim.errors import OptionError

PATHS = ("data", "model", "output", "policy", "workbook")


def from_file(tokens: list[str]) -> Dict:
    """The options in the file after `--config`. Paths in it are relative to the file."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", nargs="?", const="")
    path = Path(parser.parse_known_args(tokens)[0].config or "")
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise OptionError(f"Could not read {path}: {getattr(error, 'strerror', error)}.") from None
    settings = {}
    for key, value in given.items():
        if isinstance(value, dict):
            raise OptionError(
                f"In {path}, {key} is a table. Give it as text, as on the command line."
            )
        if key == "models" and isinstance(value, list):
            value = [str(path.parent / str(name)) for name in value]
        settings[key.replace("_", "-")] = str(path.parent / str(value)) if key in PATHS else value
    return Dict(settings, use_commands_as_keys=False, source=str(path))
