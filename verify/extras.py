"""What to tell a user who lacks an optional dependency."""

import sys
from subprocess import list2cmdline


def install_command(extra: str) -> str:
    """Names this interpreter, which has scoreproof already, so that the command works from any folder."""
    return f'{list2cmdline([sys.executable])} -m pip install "scoreproof[{extra}]"'
