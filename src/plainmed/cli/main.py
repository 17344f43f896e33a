"""Parses the command line, and turns every expected failure into one line."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from plainmed.cli import batch, check, corpus, evaluate, grade, serve, simplify, study, train
from plainmed.errors import InputError, PlainmedError

_COMMANDS = (simplify, check, grade, batch, serve, train, evaluate, corpus, study)
_EXTRAS = dict.fromkeys(
    ("torch", "transformers", "peft", "accelerate", "matplotlib", "onnxscript", "scipy"), "train"
) | {"ray": "ray", "pyarrow": "parquet"}
FAILED = 2  # 1 is `check`'s answer that a fact changed


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _run(arguments: Sequence[str] | None) -> int:
    parser = _Parser(prog="plainmed", description="Rewrites medical text for older readers, and checks every fact.")
    parser.add_argument("--version", action="version", version=version("plainmed"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    status: int = options.run(options)
    sys.stdout.flush()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(arguments)
    except PlainmedError as error:
        message = str(error)
    except ModuleNotFoundError as error:
        if (extra := _EXTRAS.get((error.name or "").partition(".")[0])) is None:
            raise
        message = f"This needs {error.name}. Install plainmed with its [{extra}] extra."
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error).splitlines()[0]
    except KeyboardInterrupt:
        return 130
    print(f"plainmed: {message}", file=sys.stderr)
    return FAILED
