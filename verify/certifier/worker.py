"""The process in which a target runs. It is started as a script, and imports nothing of scoreproof.

It reads pickles from standard input: first what to load, then lists of calls. It answers each call at once,
so that the other side knows which one hangs or crashes.
"""

import importlib
import importlib.util
import inspect
import math
import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any, BinaryIO

import numpy as np


def load(source: str | bytes) -> Callable[..., Any]:
    if isinstance(source, bytes):
        return pickle.loads(source)
    where, _, name = source.rpartition(":")
    if where.endswith(".py"):
        path = Path(where).resolve()
        sys.path.insert(0, str(path.parent))
        spec: Any = importlib.util.spec_from_file_location(path.stem, path)
        found: Any = importlib.util.module_from_spec(spec)
        sys.modules.setdefault(path.stem, found)
        spec.loader.exec_module(found)
    else:
        sys.path.append(os.getcwd())
        found = importlib.import_module(where)
    for part in name.split("."):
        found = getattr(found, part)
    if not callable(found):
        raise TypeError(f"{name} is a {type(found).__name__}, not a function")
    return found


def signature(function: Callable[..., Any]) -> inspect.Signature | None:
    """The parameters, without defaults and annotations that might not pickle."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return inspect.Signature(
        [
            inspect.Parameter(p.name, p.kind, default=p.empty if p.default is p.empty else None)
            for p in parameters
        ]
    )


def constants(thing: Any, seen: set[int], depth: int = 4) -> Iterator[float]:
    """The numbers in a function's code, and in its own module's functions that it calls."""
    if isinstance(thing, int | float):
        yield from [abs(float(thing))] if 0 < abs(thing) < 1e300 else []
    elif depth and id(thing) not in seen:
        seen.add(id(thing))
        parts: list[Any] = []
        if isinstance(thing, tuple | CodeType):
            parts = list(thing.co_consts if isinstance(thing, CodeType) else thing)[:100]
        elif inspect.isfunction(thing):
            named = (thing.__globals__.get(name) for name in thing.__code__.co_names)
            parts = [thing.__code__, thing.__defaults__, *inspect.getclosurevars(thing).nonlocals.values()]
            parts += [
                part for part in named if getattr(part, "__module__", thing.__module__) == thing.__module__
            ]
        for part in parts:
            yield from constants(part, seen, depth - 1)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")


def numbers(result: Any) -> float | np.ndarray:
    if isinstance(result, float):
        return float(result)
    if isinstance(result, np.ma.MaskedArray):  # what lies under the mask is no answer
        result = np.where(result.mask, np.nan, result.data)
    array = np.asarray(result)
    if array.dtype.kind == "O":
        array = np.array([math.ldexp(x, 0) for x in array.flat]).reshape(array.shape)
    if array.dtype.kind not in "biuf":
        raise TypeError
    return array.astype(float) if array.ndim else float(array)


def call(function: Callable[..., Any], args: list[Any], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """The result, the kind and text of any trouble, and the positions of the overwritten arguments."""
    given = enumerate([*args, *keywords.values()])
    before = [(at, x, x.shape, x.tobytes()) for at, x in given if isinstance(x, np.ndarray)]
    try:
        result = function(*args, **keywords)
    except BaseException as error:
        return None, "exception", describe(error), ()
    overwritten = tuple(at for at, x, *state in before if [x.shape, x.tobytes()] != state)
    try:
        return numbers(result), "", "", overwritten
    except Exception:
        return None, "type", " ".join(repr(result).split())[:80], overwritten


def listen(requests: BinaryIO, inbox: queue.SimpleQueue[Any]) -> None:
    """End the process when the other side is gone, even in the middle of a call."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the other side's to answer, and no fault here
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(silence, stream)
    warnings.simplefilter("ignore")
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=listen, args=(requests, inbox), daemon=True).start()

    def reply(message: Any) -> None:
        replies.write(pickle.dumps(message))
        replies.flush()

    sys.path[:], source, pickled = inbox.get()
    try:
        function, fixed = load(source), pickle.loads(pickled)
        hints = list(dict.fromkeys(constants(function, set())))[:30]
    except BaseException as error:
        return reply(describe(error))
    reply((signature(function), hints))
    bound = (lambda *args, **keywords: function(*args, **keywords, **fixed)) if fixed else function
    while True:
        for args, keywords in inbox.get():
            reply(call(bound, args, keywords))


if __name__ == "__main__":
    serve()
