"""Text to a tree, by Python's rules of precedence.

Python's own parser is not used: it overflows on a long flat sum, and cannot place an error in pasted text.
"""

import re
import unicodedata
from typing import NamedTuple

from theorems.errors import InputError

MAX_LENGTH = 1_000_000
MAX_DEPTH = 60

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number>(?:[0-9](?:_?[0-9])*(?:\.(?:[0-9](?:_?[0-9])*)?)?|\.[0-9](?:_?[0-9])*)(?:[eE][-+]?[0-9]+)?)
    | (?P<raised>⁻?[⁰¹²³⁴-⁹]+)
    | (?P<name>[^\W\d⁰¹²³⁴-⁹][^\W⁰¹²³⁴-⁹]*)
    | (?P<string>'[^']*'|"[^"]*")
    | (?P<sign>\*\*|//|[<>=!]=|\S)
    )""",
    re.VERBOSE,
)
_SPELLINGS = {
    "^": "**",
    "\N{MINUS SIGN}": "-",
    "\N{EN DASH}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "\N{DOT OPERATOR}": "*",
    "\N{DIVISION SIGN}": "/",
    "\N{LESS-THAN OR EQUAL TO}": "<=",
    "\N{GREATER-THAN OR EQUAL TO}": ">=",
    "\N{NOT EQUAL TO}": "!=",
    "\N{GREEK SMALL LETTER PI}": "pi",
    "\N{INFINITY}": "oo",
}
_KEYWORDS = {"and", "or", "not", "if", "else", "for", "in"}
_LEVELS = {  # from the loosest to the tightest
    "if": "if",
    "or": "or",
    "and": "and",
    "not": "",
    "comparison": "< <= > >= == !=",
    "union": "|",
    "intersection": "&",
    "sum": "+ -",
    "product": "* / // %",
    "signed": "",
    "power": "**",
}
_RANK = {kind: rank for rank, kind in enumerate(_LEVELS, 1)}
_KIND = {sign: kind for kind, signs in _LEVELS.items() for sign in signs.split()}


class Tree(NamedTuple):
    """A token, or a phrase. In a chain of one precedence, the signs stand between the operands."""

    kind: str
    at: int
    text: str = ""
    parts: tuple["Tree", ...] = ()


class Misplaced(InputError):
    """An error that already points at its place."""

    def __init__(self, message: str, text: str = "", at: int = 0) -> None:
        start = max(0, at - 60)
        shown = "".join(c if c.isprintable() else " " for c in text[start : at + 40])
        indent = sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in shown[: at - start])
        super().__init__(f"{message} (column {at + 1})\n  {shown}\n  {' ' * indent}^" if text else message)


def tree_of(text: str) -> Tree:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the text has {len(text)} characters; the limit is {MAX_LENGTH}")
    if not text.strip():
        raise InputError("the text is empty")
    parser = _Parser(text)
    tree = parser.phrase()
    parser.expect("")
    return tree


def too_deep(text: str, at: int) -> Misplaced:
    return Misplaced(f"the text is nested more than {MAX_DEPTH} deep", text, at)


def _token(match: re.Match[str]) -> Tree:
    kind = str(match.lastgroup)
    word = match[kind]
    if not word.isascii() and kind != "string":
        word = _SPELLINGS.get(word) or unicodedata.normalize("NFKC", word).replace("\N{MINUS SIGN}", "-")
        kind = kind if kind == "raised" else "name" if word.isidentifier() else "sign"
    return Tree(
        "sign" if word in _KEYWORDS else kind, match.start(str(match.lastgroup)), _SPELLINGS.get(word, word)
    )


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.depth = text, 0
        self.tokens = [Tree("end", len(text.rstrip())), *map(_token, [*_TOKEN.finditer(text.rstrip())][::-1])]

    def take(self, sign: str) -> bool:
        return self.tokens[-1].text == sign and bool(self.tokens.pop())

    def expect(self, sign: str) -> None:
        token = self.tokens[-1]
        if self.take(sign):
            return
        if token.text == "=":
            raise self.error("write == for an equation, and give arguments by position", token)
        if token.kind in ("name", "number") or token.text == "(":
            raise self.error("an operator is missing (write 2*x for a product)", token)
        raise self.error(f"expected {sign!r}" if sign else f"unexpected {token.text[:20]!r}", token)

    def error(self, message: str, token: Tree) -> Misplaced:
        return Misplaced(f"syntax error: {message}", self.text, token.at)

    def phrase(self, floor: int = 0) -> Tree:
        """The longest phrase whose operators all bind more tightly than `floor`."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep(self.text, self.tokens[-1].at)
        left = self.operand()
        while (kind := _KIND.get(self.tokens[-1].text)) and _RANK[kind] > floor:
            parts = [left, self.tokens.pop(), self.phrase(_RANK[kind] - (kind == "power"))]
            while kind != "if" and _KIND.get(self.tokens[-1].text) == kind:
                parts += [self.tokens.pop(), self.phrase(_RANK[kind])]
            if kind == "if":
                self.expect("else")
                parts.append(self.phrase())
            left = Tree(kind, parts[1].at, "", tuple(parts))
        self.depth -= 1
        return left

    def operand(self) -> Tree:
        token = self.tokens.pop()
        if token.text in ("-", "+", "~", "not"):
            kind = "signed" if token.text in "+-" else "not"
            return Tree(
                kind, token.at, token.text, (self.phrase(_RANK["not" if token.text == "not" else "signed"]),)
            )
        if token.kind == "name" and self.take("("):
            tree = Tree("call", token.at, token.text, self.items(")")[0])
        elif token.text in ("(", "["):
            items, commas = self.items(")" if token.text == "(" else "]")
            alone = len(items) == 1 and not commas and (token.text == "(" or items[0].kind == "for")
            tree = items[0] if alone else Tree("list", token.at, "", items)
        elif token.kind in ("name", "number", "string"):
            tree = token
        else:
            raise self.error(
                f"unexpected {token.text[:20]!r}" if token.text else "the text ends too soon", token
            )
        while self.take("["):
            tree = Tree("entry", token.at, "", (tree, self.phrase()))
            self.expect("]")
        if self.tokens[-1].kind == "raised":
            power = self.tokens.pop()._replace(kind="number")
            tree = Tree("power", power.at, "", (tree, power, power))
        return tree

    def items(self, closing: str) -> tuple[tuple[Tree, ...], int]:
        """What stands between brackets, and the number of commas."""
        items: list[Tree] = []
        while not self.take(closing):
            items.append(self.item())
            if not self.take(","):
                self.expect(closing)
                return tuple(items), len(items) - 1
        return tuple(items), len(items)

    def item(self) -> Tree:
        item = self.phrase()
        if self.take("for"):
            name = self.operand()
            self.expect("in")
            return Tree("for", item.at, "", (item, name, self.phrase(_RANK["if"])))
        return item
