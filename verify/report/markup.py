"""The templates, and what they may call. Everything is escaped unless it is `Markup`."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import sympy as sp
from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from theorems.vocabulary.latex import Latex, name_in_latex
from verify.report import files
from verify.report.formulas import mathml

_GREEK = ("alpha", "delta", "mu", "nu", "pi", "sigma", "xi")
_SIGNS = {name: unicodedata.lookup(f"GREEK SMALL LETTER {name.upper()}") for name in _GREEK}
_SIGNS |= {"eps": "ε", "lambda": "λ", "Delta": "Δ", ">=": "≥", "<=": "≤"}
_PROSE = r"""
    `(?P<code>[^`]+)`
    | \b\w+://\S+ | <=>  # left as they are
    | (?<=[\w)\]|])\*\*(?:(?P<power>-?(?:\d+\.\d+|\w+)) | \((?P<bracketed>[^()]+)\))
      (?![\w(\[] | \.\d | \*\*)  # an exponent is raised whole or not at all
    | (?<![\w/-])[A-Za-z]+\b(?!/[a-z]{2})
    | [<>]= | [<>&'"]
"""


def rendered(template: str, name: str, **values: Any) -> str:
    """The text of the file `name`."""
    return _environment().get_template(template).render(mark=files.mark(name), **values)


def data_url(kind: str, contents: bytes) -> str:
    return f"data:{kind};base64,{b64encode(contents).decode()}"


def math(expr: sp.Basic, latex: Latex | None = None) -> Markup:
    return mathml((latex or Latex())(expr))


def prose(text: str, links: Mapping[str, str] | None = None) -> Markup:
    """A sentence of a record, with Greek letters, raised powers, and a link for each id in `links`."""

    def marked(match: re.Match[str]) -> str:
        if match["code"]:
            return Markup("<code>{}</code>").format(match["code"])
        if power := match["power"] or match["bracketed"]:
            return Markup("<sup>{}</sup>").format(prose(power))
        if links and match[0] in links:
            return Markup('<a href="{}">{}</a>').format(links[match[0]], match[0])
        return escape(_SIGNS.get(match[0], match[0]))

    ids = (rf"(?<![\w/-]){re.escape(id)}(?![\w/-]|\.\w)" for id in links or () if "/" in id and id in text)
    return Markup(re.sub("|".join([*ids, _PROSE]), marked, text, flags=re.VERBOSE))


def clauses(fact: sp.Basic | None) -> tuple[sp.Basic, ...]:
    """A conjunction of more than plain relations takes a line for each part."""
    if isinstance(fact, sp.And) and not all(part.is_Relational for part in fact.args):
        return fact.args
    return () if fact is None else (fact,)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    font = data_url("font/woff2", (Path(__file__).parent / "font" / "STIXTwoMath.woff2").read_bytes())
    environment.globals.update(font=font, version=version("scoreproof"))
    environment.filters.update(
        clauses=clauses,
        math=math,
        mathml=mathml,
        prose=prose,
        letter=lambda name: mathml(name_in_latex(name)),
        count="{:,}".format,
    )
    return environment
