"""The `scoreproof` command. Each subcommand is a module here that defines `command`.

A module imports what its work needs inside the command, so that `--help` answers at once.
"""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from verify.cli._shared import BAD_INPUT, CANNOT_TELL, CLOSED_PIPE


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            import_module(f"{__name__}.{cmd_name}").command if cmd_name in self.list_commands(ctx) else None
        )

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The first example from each command's own help."""
        with formatter.section("Examples"):
            for name in self.list_commands(ctx):
                lines = map(str.strip, import_module(f"{__name__}.{name}").command.help.splitlines())
                example = next(line for line in lines if line.startswith(f"scoreproof {name}"))
                formatter.write(f"  {example}\n")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit with 1, which here means no
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for Python's last flush
            sys.exit(CLOSED_PIPE)
        except MemoryError:
            click.echo("scoreproof: out of memory", err=True)
            sys.exit(CANNOT_TELL)
        except ValueError as error:
            from theorems.errors import InputError

            if not isinstance(error, InputError):
                raise
            click.echo(f"scoreproof: {error}", err=True)
            sys.exit(BAD_INPUT)


@click.group(
    cls=_Commands, context_settings={"max_content_width": 100, "help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="scoreproof")
def main() -> None:
    """Prove, derive and certify results about proper scoring rules.

    Exit codes: 0 yes, 1 no, 2 bad input, 3 cannot tell.
    """
    sys.set_int_max_str_digits(0)  # the parser has its own limit on numbers
