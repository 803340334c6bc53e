"""How the variables of a case become the target's arguments, and a call that can be pasted."""

import ast
import inspect
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from theorems.errors import InputError
from verify.certifier.space import Case, Space
from verify.certifier.target import Call


class Argument(NamedTuple):
    keyword: str | None
    template: Any  # a variable's name, a number, or a list of those


class Arguments:
    """Parsed from text such as `y, mu, 1.0, [a, b], shift=c`."""

    def __init__(self, text: str | Sequence[Any], space: Space) -> None:
        self.text = text if isinstance(text, str) else ",".join(map(str, text))
        self.names = [symbol.name for symbol in space.symbols]
        self._float = np.dtype(space.settings.dtype)
        self.used: list[str] = []  # the variables in call order
        escaped = re.sub(r"(?<![\w.])[^\W\d]\w*", r"_\g<0>", self.text)  # a variable may be named lambda
        try:
            call = ast.parse(f"f({escaped})", mode="eval").body
        except (SyntaxError, ValueError, RecursionError):
            call = None
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            raise InputError(f"write the arguments as in y,mu,sigma or y,shape,scale=s, not {self.text}")
        given = [*((None, arg) for arg in call.args), *((k.arg, k.value) for k in call.keywords)]
        self.items = [Argument(name and name[1:], self._template(node)) for name, node in given]
        if missing := sorted(set(self.names) - set(self.used)):
            raise InputError(f"the arguments {self.text} leave out {', '.join(missing)}")

    def _template(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name) if name[1:] in self.names:
                if name[1:] in self.used:
                    raise InputError(f"the arguments {self.text} name {name[1:]} twice")
                self.used.append(name[1:])
                return name[1:]
            case ast.Name(id="_inf" | "_oo"):
                return math.inf
            case ast.Name(id=name):
                known = ", ".join(sorted(self.names))
                raise InputError(f"{name[1:]} is not a variable of the expression, which has {known}")
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() | ast.Name(id="_inf" | "_oo") as operand):
                return -self._template(operand)
            case ast.List(elts=[_, *_] as items):
                return [self._template(item) for item in items]
        raise InputError(f"each of the arguments {self.text} must be a variable, a number or a list of those")

    def values(self, columns: Sequence[Any]) -> list[Any]:
        """The arguments in call order, given a value or an array for each variable."""
        known = dict(zip(self.names, columns, strict=True))

        def filled(template: Any) -> Any:
            if isinstance(template, list):
                return np.stack(np.broadcast_arrays(*map(filled, template)), axis=-1)
            value = known[template] if isinstance(template, str) else template
            if isinstance(value, tuple | np.ndarray):
                array = np.array(value)
                return array.astype(self._float) if array.dtype.kind == "f" else array
            return np.float32(value) if self._float == "float32" and isinstance(value, float) else value

        return [filled(item.template) for item in self.items]

    def call(self, values: Sequence[Any]) -> Call:
        pairs = list(zip(self.items, values, strict=True))
        return [x for item, x in pairs if not item.keyword], {
            item.keyword: x for item, x in pairs if item.keyword
        }

    def label(self, position: int) -> str:
        return str(self.items[position].template).replace("'", "")

    def plain(self, case: Case) -> tuple[Any, ...]:
        """The arguments of one case as Python numbers and lists."""
        return plain(self.values(case))

    def check(self, name: str, signature: inspect.Signature | None, fixed: Mapping[str, Any]) -> None:
        args, keywords = self.call([None] * len(self.items))
        try:
            if signature is not None:
                signature.bind(*args, **keywords, **fixed)
        except TypeError as error:
            raise InputError(
                f"the arguments {self.text} do not fit {name}{_shown(signature)}: {error}"
            ) from None


def matched(space: Space, name: str, signature: inspect.Signature | None, fixed: Mapping[str, Any]) -> str:
    """The arguments of a target whose parameters are named as the variables are."""
    names = {symbol.name for symbol in space.symbols}
    parameters = list(signature.parameters.values()) if signature else []
    found = [(at, p) for at, p in enumerate(parameters) if p.name in names and p.name not in fixed]
    if missing := sorted(names - {p.name for _, p in found}):
        if len(names) == 1:
            return missing[0]
        raise InputError(
            f"{name}{_shown(signature)} has no parameter named {', '.join(missing)};"
            f" give the order of {', '.join(sorted(names))} with --args"
        )
    return ",".join(
        p.name if at == order and p.kind is not p.KEYWORD_ONLY else f"{p.name}={p.name}"
        for order, (at, p) in enumerate(found)
    )


def plain(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(value.tolist() if hasattr(value, "tolist") else value for value in values)


def reproducer(
    target: str, call: Call, fixed: Mapping[str, Any], remark: str, show: int | None = None
) -> str:
    """Python that makes the call and prints its result, or else the argument at `show` afterwards."""
    where, _, path = target.rpartition(":")
    name = path if path.replace(".", "_").isidentifier() else "function"
    first = name.partition(".")[0]
    args, keywords = call
    written = [*map(literal, args), *(f"{key}={literal(x)}" for key, x in {**keywords, **fixed}.items())]
    lines = []
    if show is not None:
        key, _, value = written[show].partition("=") if show >= len(args) else ("", "", written[show])
        lines.append(f"given = {value}")
        written[show] = f"{key}=given" if key else "given"
    text = f"{name}({', '.join(written)})"
    lines += [text, f"print(given)  # {remark}"] if show is not None else [f"print({text})  # {remark}"]
    imports = ["import numpy as np"] if "np." in "".join(lines) else []
    if where.endswith(".py"):
        imports += ["from runpy import run_path", f"{first} = run_path({where!r})[{first!r}]"]
    elif where:
        imports.append(f"from {where} import {first}")
    return "\n".join(imports + lines)


def literal(value: Any) -> str:
    if isinstance(value, np.ndarray | np.float32):
        single = value.dtype == "float32"
        return f"np.{'float32' if single else 'array'}({literal(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float):
        short = f"{value:g}"
        if not math.isfinite(value):
            return short.replace("inf", "np.inf").replace("nan", "np.nan")
        return short if "e" in short and float(short) == value else repr(value)
    return repr(value)


def _shown(signature: inspect.Signature | None) -> str:
    return str(signature).replace("=None", "=...") if signature else ""
