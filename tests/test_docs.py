"""The manual's examples run and print what they show, and its generated parts are current.

A page's examples run in order, in a folder that holds a copy of examples/. In shown output, `...` stands
for any text. A block whose first line is a comment like `# my_claims.py` is saved under that name.
"""

import doctest
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.M | re.S)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def pages_with(pattern):
    return [name for name, text in PAGES.items() if re.search(pattern, text)]


def output_of(command):
    """`scoreproof` runs in this process, unless the line needs a shell."""
    words = shlex.split(command, comments=True)
    needs_shell = re.search(r"[|<>;&]", re.sub(r"\"[^\"]*\"|'[^']*'", "", command))
    if words[0] == "scoreproof" and not needs_shell:
        done = CliRunner(env={"COLUMNS": "100"}).invoke(main, words[1:], "", catch_exceptions=False)
        return done.exit_code, done.output
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        command, shell=True, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    return done.returncode, done.stdout


def console_faults(block):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        code, output = output_of(command.replace("\\\n", " "))
        pattern = ".*".join(re.escape("".join(part.split())) for part in shown.split("..."))
        if not (re.fullmatch(pattern, "".join(output.split())) if shown.strip() else code == 0):
            yield f"$ {command}\nshows:\n{shown}but exits with {code} and prints:\n{output}"


def faults(page):
    names = {"__name__": "__main__"}
    for found in BLOCK.finditer(page):
        language, block = found[2], textwrap.dedent(found[3])
        if language == "console":
            yield from console_faults(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
            doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
                test, out=(failures := []).append, clear_globs=False
            )
            names = test.globs
            yield from failures
        elif file := re.match(r"# ([\w-]+\.\w+)\n", block):
            Path(file[1]).write_text(block, encoding="utf-8")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize("name", pages_with("```(pycon|console)"))
def test_the_examples_print_what_they_show(name):
    if found := list(faults(PAGES[name])):
        pytest.fail("\n\n".join(found), pytrace=False)


@pytest.mark.usefixtures("folder")
@pytest.mark.parametrize(
    "block",
    [
        "pycon\n>>> 1 + 1\n3",
        "console\n$ scoreproof value 1+1\n3\n...",
        "console\n$ scoreproof value 1+",
        "console\n$ echo one | cat\none\ntwo",
    ],
)
def test_a_wrong_example_is_caught(block):
    assert len(list(faults(f"```{block}\n```\n"))) == 1


@pytest.mark.parametrize("name", pages_with("<!-- generated"))
def test_the_generated_parts_are_current(name):
    regenerated = runpy.run_path(str(ROOT / "docs" / "generate.py"))["regenerated"]
    assert regenerated(PAGES[name]) == PAGES[name], "run: python -m docs.generate"


def test_links_lead_to_files():
    links = (
        (ROOT if name == "README.md" else ROOT / "docs") / target
        for name, text in PAGES.items()
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]*)?\)", BLOCK.sub("", text))
    )
    assert [link for link in links if not link.exists()] == []
