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
_SIGNS |= {"eps": "ε", "lambda": "λ", "Delta": "Δ", "&gt;=": "≥", "&lt;=": "≤"}


def rendered(template: str, name: str, **values: Any) -> str:
    """The text of the file `name`."""
    return _environment().get_template(template).render(mark=files.mark(name), **values)


def data_url(kind: str, contents: bytes) -> str:
    return f"data:{kind};base64,{b64encode(contents).decode()}"


def math(expr: sp.Basic, latex: Latex | None = None) -> Markup:
    return mathml((latex or Latex())(expr))


def prose(text: str, links: Mapping[str, str] | None = None) -> Markup:
    """A sentence of a record, with Greek letters, raised powers, and a link for each id in `links`."""

    def linked(match: re.Match[str]) -> str:
        href = (links or {}).get(match[0])
        return Markup('<a href="{}">{}</a>').format(href, match[0]) if href else match[0]

    html = re.sub(
        r"(?<![\w/-])[A-Za-z]+\b(?!/[a-z]{2})|&[gl]t;=", lambda m: _SIGNS.get(m[0], m[0]), escape(text)
    )
    html = re.sub(r"\b[\w-]+/[\w.-]*\w", linked, html)
    html = re.sub(r"\*\*(?:(\w+)|\(([^()<]*)\))", lambda m: f"<sup>{m[1] or m[2]}</sup>", html)
    return Markup(re.sub(r"`([^`<]+)`", r"<code>\1</code>", html))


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
