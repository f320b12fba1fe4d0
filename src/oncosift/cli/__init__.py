"""The `oncosift` command: thin wrappers over the Python API. Heavy imports happen inside each command."""

import io
import logging
import os
import sys
from importlib import import_module
from typing import Any

import click

from oncosift import __version__
from oncosift.cli.output import MessageHandler, printable
from oncosift.errors import OncosiftError

# Each command, in the order of a project's life, with the module that defines it.
_COMMANDS = {
    "demo": "demo",
    "inspect": "ingest",
    "ingest": "ingest",
    "audit": "audit",
    "run": "run",
    "panel": "panel",
    "sql": "warehouse",
    "report": "report",
    "export": "locked",
    "predict": "locked",
    "validate": "locked",
    "simulate": "simulate",
    "models": "models",
    "cohorts": "warehouse",
    "studies": "warehouse",
    "remove": "warehouse",
}


class _Oncosift(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"oncosift.cli.{_COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        log = logging.getLogger("oncosift")
        log.handlers, log.propagate = [MessageHandler()], False
        log.setLevel(logging.INFO)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (OncosiftError, OSError) as error:
            raise click.ClickException(printable(str(error))) from None
        except MemoryError:
            raise click.ClickException("Out of memory. Use fewer --jobs, or fewer rows or markers.") from None


@click.group(
    cls=_Oncosift, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="oncosift")
@click.option("--db", metavar="FILE", help="The warehouse. Each command takes this option too.")
@click.pass_context
def main(ctx: click.Context, db: str | None) -> None:
    """Develop multi-marker blood tests for cancer. A research tool, not a diagnostic device."""
    ctx.obj = db or os.environ.get("ONCOSIFT_DB")
