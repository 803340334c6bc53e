"""Results as static HTML: no script, and nothing fetched."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from theorems.errors import InputError
from verify.extras import install_command
from verify.report import files

if TYPE_CHECKING:
    from verify.audits import Audit
    from verify.certifier import Certificate
    from verify.checks import CheckResult

__all__ = ["check_destination", "write_report"]


def write_report(result: "CheckResult | Certificate | Audit", path: str | os.PathLike[str]) -> Path:
    """Write what `check` found into a folder, or what `certify` or `audit` found as one .html file.

    Returns the page to open. An earlier report there is replaced, and no other file is touched.
    """
    from verify.checks import CheckResult

    check_destination(path := Path(path), folder=isinstance(result, CheckResult))
    if isinstance(result, CheckResult):
        from verify.report.claims import pages

        files.publish(path, dict(pages(result)), stale=f"{files.CLAIMS}/*.html")
        return path / files.INDEX
    from verify.report.certificates import page

    files.publish(path.parent, {path.name: page(result, path.name)})
    return path


def check_destination(path: str | os.PathLike[str], *, folder: bool = False) -> None:
    """Refuse, before any long work, a report that could not be made or saved."""
    if missing := [name for name in ("jinja2", "math_core", "matplotlib") if not find_spec(name)]:
        raise InputError(f"reports need {', '.join(missing)}; install with: {install_command('report')}")
    path = Path(path)
    if folder:
        files.check_free(path, [files.INDEX, files.STYLE])
    elif path.suffix.lower() in (".html", ".htm"):
        files.check_free(path.parent, [path.name])
    else:
        raise InputError(f"cannot write {path}: its name must end in .html")
