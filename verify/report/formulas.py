"""LaTeX as MathML that wraps.

Browsers do not break a formula. So it is cut into nested pieces, at words, then at relations, then
between terms, and a piece breaks only if it is wider than the page.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

SHORT, WIDE = 20, 44  # in characters: a piece that is never cut, and a bracket that may be

_TOKEN = re.compile(
    r"\\(?:left|right)(?:\\[a-zA-Z]+|\\.|[^a-z])|\\(?:begin|end|text)\{[^{}]*\}|\\[a-zA-Z]+|\\.|.", re.S
)
_OPENS, _CLOSES = re.compile(r"\{|\\left[^a-z]|\\begin"), re.compile(r"\}|\\right[^a-z]|\\end")
_TALL = re.compile(r"\\(?:frac|sum|int|lim|begin|sqrt|binom|prod)")
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"\\text\{(, then |: | if and only if )\}",
        r"\\text\{ (and|or|as) \}",
        r"[=<>]|\\(leq|geq|neq|to)",
        r"[-+]",
        r"[,;]",
    )
]
_BESIDE_LONG_NAME = re.compile(r"(\\mathit\{\w+\}(?= [\w\\])|[\w}](?= \\mathit)) ")
_BREAKABLE = (r"\left(", r"\left[")
_CONVERTER = LatexToMathML(fancy_error=False)


class _Group(NamedTuple):
    opening: str
    items: "list[str | _Group]"
    closing: str


Items = Sequence[str | _Group]


@lru_cache(maxsize=2**12)
def mathml(latex: str) -> Markup:
    """LaTeX that cannot be read, as a user's own printing may give, is shown as it is."""
    try:
        return Markup(_pieces(_grouped(iter(_TOKEN.findall(latex))).items, "", ""))
    except LatexError:
        return Markup("<code>{}</code>").format(latex)


def _grouped(tokens: Iterator[str], opening: str = "") -> _Group:
    items: list[str | _Group] = []
    for token in tokens:
        if opening and _CLOSES.match(token):
            return _Group(opening, items, token)
        items.append(_grouped(tokens, token) if _OPENS.match(token) else token)
    return _Group(opening, items, "")


def _pieces(items: Items, before: str, after: str) -> str:
    """`before` and `after` stay on the first line and the last."""
    if _width(items) > SHORT:
        for pattern in _BREAKS:
            if len(parts := list(_cut(items, pattern))) > 1:
                inner = (
                    _pieces(part, before if at == 0 else "", f"{sign}{{}}" if sign else after)
                    for at, (part, sign) in enumerate(parts)
                )
                return f'<span class="piece">{"<wbr>".join(inner)}</span>'
        for at, item in enumerate(items):
            if isinstance(item, _Group) and item.opening in _BREAKABLE and _width(item.items) > WIDE:
                size = r"\bigg" if _TALL.search(_latex(item.items)) else r"\big"
                before += f"{_latex(items[:at])} {size}l{item.opening[-1]}"
                closing = f"{{{size}r{item.closing[-1]}{{}}}}"  # a bare one shrinks under an exponent
                return _pieces(item.items, before, f"{closing} {_latex(items[at + 1 :])}{after}")
    latex = rf"\displaystyle {before} {_latex(items)} {after}"
    latex = re.sub(r"(\\text\{[^{}]*\})\s*-", r"\1{-}", latex)  # after a word, a minus is unary
    latex = _BESIDE_LONG_NAME.sub(r"\1\\, ", latex)  # or a times bc would read as abc
    return _CONVERTER.convert_with_local_state(latex, displaystyle=False)


def _cut(items: Items, pattern: re.Pattern[str]) -> Iterator[tuple[Items, str]]:
    """Each part with the sign that ends it. A sign that starts a part is unary."""
    start = 0
    for at, item in enumerate(items):
        if isinstance(item, str) and pattern.fullmatch(item) and _latex(items[start:at]).strip():
            yield items[start:at], item
            start = at + 1
    yield items[start:], ""


def _latex(items: Items) -> str:
    return "".join(item if isinstance(item, str) else _bracket(item) for item in items)


def _bracket(group: _Group) -> str:
    """Brackets grow only around something tall."""
    opening, inner, closing = group.opening, _latex(group.items), group.closing
    if opening in (r"\left(", r"\left[", r"\left\{") and closing != r"\right." and not _TALL.search(inner):
        opening, closing = opening.removeprefix(r"\left"), closing.removeprefix(r"\right")
    return opening + inner + closing


def _width(items: Items) -> int:
    return len(re.sub(r"\\[a-zA-Z]+|[\s{}^_]", "", _latex(items)))
