"""A tree to sympy objects."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import sympy as sp

from theorems.errors import InputError
from theorems.parser import numbers
from theorems.parser.functions import (
    CONSTANTS,
    RELATIONS,
    Terms,
    cases,
    compare,
    condition,
    number,
    require_known,
)
from theorems.parser.syntax import MAX_DEPTH, Misplaced, Tree, too_deep, tree_of
from theorems.vocabulary.core import Aggregate, entry, size, summed
from theorems.vocabulary.logic import every
from theorems.vocabulary.node import Node, substitute

MAX_WRAPS = 2  # each wraps all that came before it, which the limit on depth does not see
_OTHERWISE = Tree("name", 0, "True")
INDICES = ("i", "j", "k")


class Reader:
    """`value` is what the text writes, and `parts` are the terms in it that have a value only in places."""

    def __init__(self, text: str) -> None:
        self.text, self.terms, self.depth = text, Terms(), 0
        self.bound: list[str] = []
        self.value = self.visit(tree_of(text))
        self.parts = self.terms.parts

    def visit(self, tree: Tree, check: Callable[[Any], Any] = lambda value: value) -> Any:
        self.depth += 1
        try:
            if self.depth > 3 * MAX_DEPTH:
                raise too_deep(self.text, tree.at)
            return check(self.build(tree))
        except Misplaced:
            raise
        except RecursionError:
            raise too_deep(self.text, tree.at) from None
        except (ArithmeticError, AttributeError, NotImplementedError, TypeError, ValueError) as error:
            reason = (
                " ".join(str(error).split())[:300] if isinstance(error, InputError) else "this has no value"
            )
            raise Misplaced(reason, self.text, tree.at) from None
        finally:
            self.depth -= 1

    def build(self, tree: Tree) -> Any:
        operands, signs = tree.parts[::2], [sign.text for sign in tree.parts[1::2]]
        match tree.kind:
            case "number":
                return numbers.numeral(tree.text)
            case "name" if tree.text in ("nan", "zoo"):
                raise InputError(f"{tree.text} is not a real number")
            case "name":
                return CONSTANTS[tree.text] if tree.text in CONSTANTS else sp.Symbol(tree.text)
            case "list":
                return sp.Tuple(*map(self.visit, tree.parts), sympify=False)
            case "entry":
                return entry(*map(self.visit, tree.parts))
            case "call":
                return self.call(tree.text, tree.parts)
            case "signed":
                value = self.visit(tree.parts[0], number)
                return -value if tree.text == "-" else value
            case "sum":
                terms = [self.visit(operand, number) for operand in operands]
                return self.terms.total(
                    [-t if sign == "-" else t for sign, t in zip(["+", *signs], terms, strict=True)]
                )
            case "product":
                return self.product(tree)
            case "power":
                return self.terms.power(*(self.visit(operand, number) for operand in operands))
            case "comparison":
                sides = list(map(self.visit, operands))
                return sp.And(*map(compare, [RELATIONS[sign] for sign in signs], sides, sides[1:]))
            case "not":
                return sp.Not(self.visit(tree.parts[0], condition))
            case "and" | "intersection" | "or" | "union":
                join = sp.And if tree.kind in ("and", "intersection") else sp.Or
                return join(*(self.visit(operand, condition) for operand in operands))
            case "if":
                then, _, test, otherwise = tree.parts
                return self.branches([(then, test), (otherwise, _OTHERWISE)])
            case "string":
                raise InputError("quotes are only for a name, as in Symbol('beta')")
        raise InputError("`for` belongs in sum(...) or all(...)")

    def product(self, tree: Tree) -> sp.Expr:
        if sum(sign.text in ("//", "%") for sign in tree.parts[1::2]) > MAX_WRAPS:
            raise InputError(f"a product may have at most {MAX_WRAPS} of // and %")
        factors = [self.visit(tree.parts[0], number)]
        for sign, operand in zip(tree.parts[1::2], tree.parts[2::2], strict=True):
            if sign.text == "/":
                factors.append(
                    self.visit(operand, lambda value: self.terms.power(number(value), sp.S.NegativeOne))
                )
            elif sign.text == "*":
                factors.append(self.visit(operand, number))
            else:
                sides = self.terms.product(factors), self.visit(operand, number)
                factors = [self.terms.floored(*sides) if sign.text == "//" else self.terms.call("Mod", sides)]
        return self.terms.product(factors)

    def call(self, name: str, trees: tuple[Tree, ...]) -> Any:
        require_known(name)
        match name, trees:
            case "Symbol", [Tree(kind="string", text=quoted)] if quoted[1:-1].isidentifier():
                return sp.Symbol(quoted[1:-1])
            case "Symbol", _:
                raise InputError("write a name in quotes, as in Symbol('beta')")
            case "sum" | "all", [body]:
                return self.loop(body, *((summed, number) if name == "sum" else (every, condition)))
            case "sum", [_, Tree(kind="list")]:
                return self.call("Sum", trees)
            case "sum" | "all", _:
                raise InputError(f"{name} takes 1 argument, not {len(trees)}")
            case "Piecewise", _ if trees and all(
                tree.kind == "list" and len(tree.parts) == 2 for tree in trees
            ):
                return self.branches([tree.parts for tree in trees])
            case "when", [test, then, *rest] if len(rest) < 2:
                return self.branches(
                    [(then, test), (rest[0] if rest else Tree("number", 0, "0"), _OTHERWISE)]
                )
        args, parts = self.apart(lambda: list(map(self.visit, trees)))
        value = self.terms.call(name, args)
        self.keep(value, parts)
        return value

    def apart(self, work: Callable[[], Any]) -> tuple[Any, list[sp.Expr]]:
        """The result of the work, and the parts that it met, which are not yet kept."""
        before = len(self.terms.parts)
        value = work()
        parts, self.terms.parts[before:] = self.terms.parts[before:], []
        return value, parts

    def keep(self, node: sp.Basic, parts: list[sp.Expr]) -> None:
        """Keep the parts of a node's arguments. Those that mention its variable stay under it."""
        own = set(node.bound_symbols) if isinstance(node, Node) else set()
        inside, outside = sp.sift(parts, lambda part: bool(own and own & part.free_symbols), binary=True)
        self.terms.parts += outside
        if inside and isinstance(node, Aggregate):
            self.terms.parts.append(node.func(sp.Add(*inside, evaluate=False), *node.args[1:]))

    def branches(self, pairs: list[Any]) -> sp.Expr:
        tests, values, parts = [], [], []
        for value, test in pairs:
            truth, asked = self.apart(partial(self.visit, test, condition))
            built, met = self.apart(partial(self.visit, value, number))
            tests.append(truth)
            values.append(built)
            parts.append(sp.Add(*met, evaluate=False))
            self.terms.parts += asked if len(tests) == 1 else []
        if any(part != 0 for part in parts):
            self.terms.parts.append(sp.Piecewise(*zip(parts, tests, strict=True), evaluate=False))
        return cases(*zip(values, tests, strict=True))

    def loop(self, tree: Tree, word: type, check: Callable[[Any], Any]) -> Any:
        """`sum(p)`, `sum(p[i]**2)`, `sum(x**2 for x in p)` or `sum(k for k in range(n))`; `all` likewise."""
        i, values = sp.Dummy("i"), {}
        match tree:
            case Tree(kind="list") | Tree(kind="name") if word is summed:
                vector = self.visit(tree)
                if isinstance(vector, sp.Tuple):
                    return self.terms.total(list(map(number, vector)))
                return summed(
                    entry(vector, i := sp.Symbol("j" if tree.text == "i" else "i")), i, 0, size(vector) - 1
                )
            case Tree(kind="for", parts=(body, Tree(kind="name", text=name), over)) if name not in CONSTANTS:
                if over.kind == "call" and over.text == "range" and len(over.parts) in (1, 2):
                    *start, stop = (self.visit(part, number) for part in over.parts)
                    i, lo, hi = sp.Symbol(name), sum(start), stop - 1
                else:
                    vector = self.visit(over)
                    lo, hi, values = 0, size(vector) - 1, {sp.Symbol(name): entry(vector, i)}
            case Tree(kind="for"):
                raise InputError("a name must follow `for`")
            case _:
                body, (name, source) = tree, self.index_of(tree)
                i, lo, hi = sp.Symbol(name), 0, size(self.visit(source)) - 1
        self.bound.append(name)
        built, parts = self.apart(lambda: self.visit(body, check))
        self.bound.pop()
        self.keep(summed(0, i, lo, hi), [substitute(part, values) for part in parts])
        return word(substitute(built, values), i, lo, hi)

    def index_of(self, body: Tree) -> tuple[str, Tree]:
        """The index that a sum binds, and a vector that it runs over.

        It is one of the sum's own subscripts that no outer sum binds; else one from its inner sums; else it
        takes over the one outer index that it has.
        """
        own, every_one = (dict(_subscripts(body, deep)) for deep in (False, True))
        fresh = [
            [name for name in INDICES if name in found and name not in self.bound]
            for found in (own, every_one)
        ]
        if {"i", "j"} <= set(fresh[0]) or (not fresh[1] and len(own) > 1):
            raise InputError("this sum has two indices; write a sum for each, or name one with `for`")
        if not (names := fresh[0] or fresh[1] or list(own)):
            raise InputError("write a sum as sum(p[i]**2), or as sum(k**2 for k in range(n))")
        return names[0], own.get(names[0]) or every_one[names[0]]


def _subscripts(tree: Tree, deep: bool) -> Iterator[tuple[str, Tree]]:
    """Each of i, j and k that stands in a subscript, with the vector; the first in the text comes last."""
    waiting: list[tuple[Tree, Tree | None, frozenset[str]]] = [(tree, None, frozenset())]
    while waiting:
        tree, vector, hidden = waiting.pop()
        if tree.kind == "name" and tree.text in INDICES and tree.text not in hidden and vector is not None:
            yield tree.text, vector
        elif tree.kind == "entry":
            waiting.append((tree.parts[1], tree.parts[0], hidden))
        elif deep or tree.kind != "call" or tree.text not in ("sum", "all"):
            named = {tree.parts[1].text} if tree.kind == "for" else set()
            if tree.kind == "call" and tree.text in ("sum", "Sum") and len(tree.parts) == 2:
                named = {variable.text for variable in tree.parts[1].parts[:1]}
            waiting += [(part, vector, hidden | named) for part in tree.parts]
