"""`--help` shows how to use each command, and loads nothing heavy."""

import os
import subprocess
import sys
import sysconfig

import pytest

from verify.cli import main


def test_help_has_an_example_of_each_command_and_loads_no_mathematics():
    command = [sys.executable, "-X", "importtime", "-m", "verify", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    examples = done.stdout.partition("Examples:")[2].strip().splitlines()
    assert [line.split()[1] for line in examples] == main.list_commands(None)
    assert not {"sympy", "numpy", "flint"} & set(done.stderr.split())


QUICK = ("compare", "value")


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "name",
    [
        name if name in QUICK else pytest.param(name, marks=pytest.mark.slow)
        for name in main.list_commands(None)
        if name != "report"  # its example checks the whole catalogue
    ],
)
def test_the_first_example_works_in_an_empty_folder(tmp_path, name):
    lines = [line.strip() for line in main.get_command(None, name).help.rpartition("\b")[2].splitlines()]
    last = next(at for at, line in enumerate(lines) if line.startswith("scoreproof"))
    script = "\n".join(line for line in lines[: last + 1] if not line.startswith("Example"))
    env = os.environ | {"PATH": sysconfig.get_path("scripts")}
    done = subprocess.run(script, shell=True, cwd=tmp_path, env=env, input=b"", capture_output=True)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
