"""`--help` shows how to use each command, and loads nothing heavy."""

import subprocess
import sys

from verify.cli import main


def test_help_has_an_example_of_each_command_and_loads_no_mathematics():
    command = [sys.executable, "-X", "importtime", "-m", "verify", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    examples = done.stdout.partition("Examples:")[2].strip().splitlines()
    assert [line.split()[1] for line in examples] == main.list_commands(None)
    assert not {"sympy", "numpy", "flint"} & set(done.stderr.split())
