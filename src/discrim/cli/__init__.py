"""The command line. Each command's module is imported only when that command runs."""

import io
import logging
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from discrim.cli.signals import Stopped, stoppable
from discrim.errors import DiscrimError, spelling

COMMANDS = {
    "fit": "Derive a rule from cases of known group, and validate it.",
    "validate": "Test a saved rule on new cases of known group.",
    "monitor": "Check cases of unknown group for drift from a saved rule's training cases.",
    "classify": "Assign cases to groups with a saved rule.",
    "compare": "Compare methods on the same folds, or saved rules on the same cases.",
    "confusion": "Run Smith's tests on any classifier's confusion matrix.",
    "export": "Write a saved rule as a workbook, a page, a script, SPSS syntax or SQL.",
}


def application() -> App:
    app = App(
        name="discrim",
        help="Discriminant analysis: derive a rule, learn how good it is, assign new cases.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for rank, (name, summary) in enumerate(COMMANDS.items()):
        module = "applying" if name in ("classify", "export") else "analyzing"
        app.command(f"discrim.cli.{module}:{name}", name=name, help=summary, sort_key=rank)
    return app


def as_flag(name: str, value: object) -> str:
    """An option in a message.

    >>> as_flag("missing_codes", None), as_flag("missing", "fill"), as_flag("stepwise", True)
    ('--missing-codes', '--missing fill', '--stepwise')
    >>> print(as_flag("edges", "age: 25, 35"), as_flag("cutoff", 900.0))
    --edges "age: 25, 35" --cutoff 900
    """
    flag = f"--{name.replace('_', '-')}"
    text = f"{value:.12g}" if isinstance(value, float) else str(value)
    text = f'"{text}"' if " " in text else text
    return flag if value is None or value is True else f"{flag} {text}"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0, 1 for bad input, 2 for a wrong command line, or 128 + a signal."""
    tokens, app = list(sys.argv[1:] if arguments is None else arguments), application()
    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal can show every label
        sys.stdout.reconfigure(errors="backslashreplace")
    spelled = spelling.set(as_flag)
    logging.disable()  # Dask logs tracebacks of the faults that we report in words
    try:
        if any(token.partition("=")[0] == "--config" for token in tokens):
            from discrim.cli.config import from_file

            app.config = from_file(tokens)
        with stoppable():
            app(tokens, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        hint = " A list needs commas between its items." * isinstance(error, UnusedCliTokensError)
        return _fail(f"{str(error).rstrip('.')}.{hint} See --help.", 2)
    except DiscrimError as error:
        return _fail(str(error), 1)
    except MemoryError:
        return _fail("There is not enough memory. Try --stream, or fewer predictors.", 1)
    except KeyboardInterrupt as stop:
        number = stop.args[0] if isinstance(stop, Stopped) else signal.SIGINT
        return _fail("Interrupted. Earlier outputs are as they were.", 128 + number)
    except OSError as error:  # the machine's fault, such as a full disk under the help
        from discrim.cli.output import abandon

        abandon(sys.stdout)
        return _fail(f"The system reports: {error}.", 1)
    finally:
        spelling.reset(spelled)
        logging.disable(logging.NOTSET)
    return 0


def _fail(message: str, status: int) -> int:
    from discrim.cli.output import remark

    remark("Error", message)
    return status
