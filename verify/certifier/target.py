"""The function under test, called in a worker process that may hang or die without harm."""

import inspect
import os
import pickle
import queue
import signal
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import cloudpickle

from theorems.errors import InputError
from verify.stopping import before_dying, kill_family, uninterrupted

Call = tuple[list[Any], dict[str, Any]]

LOAD_SECONDS = 120
_RUNNING = "SCOREPROOF_TARGET"
_pickling = threading.Lock()


class Answer(NamedTuple):
    value: Any = None  # a float or an array, unless there was trouble
    trouble: str = ""  # "exception", "type", "hang" or "crash"
    text: str = ""
    overwritten: tuple[int, ...] = ()


class Target:
    """Starts loading at once. `signature` and `hints` wait for that."""

    def __init__(self, function: str | Callable[..., Any], fixed: Mapping[str, Any], timeout: float) -> None:
        self.function, self.fixed, self.timeout = function, dict(fixed), timeout
        self.name = name_of(function)
        if isinstance(function, str):
            _check_name(function)
        elif not callable(function):
            raise InputError(f"the target must be a function or module:function, not {function!r}")
        self._setup = (
            sys.path,
            function if isinstance(function, str) else _pickled(function),
            _pickled(fixed),
        )
        self._start()

    def __enter__(self) -> Self:
        self._exits = ExitStack()
        self._exits.enter_context(before_dying(self._stop))
        self._exits.callback(self._stop)
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, _RUNNING: self.name},
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(self._process.stdout, self._replies), daemon=True).start()
        self._description: Any = None
        self._is_warm = False
        self._send(self._setup)

    @uninterrupted()
    def _stop(self) -> None:
        """End the worker and the programs that the target started."""
        if self._process.poll() is None:  # else the id may be another process's by now
            kill_family(self._process.pid)
        self._process.wait()
        with suppress(OSError, RuntimeError):  # the second, if a signal came in the middle of a write
            self._process.stdin.close()  # type: ignore[union-attr]

    def _send(self, message: Any) -> None:
        with suppress(OSError):  # a dead worker shows when its reply is awaited
            self._process.stdin.write(pickle.dumps(message, protocol=4))  # type: ignore[union-attr]
            self._process.stdin.flush()  # type: ignore[union-attr]

    def _receive(self, seconds: float) -> Any:
        """The next reply, or else the `Answer` that says why there is none."""
        try:
            if (reply := self._replies.get(timeout=seconds)) is not None:
                return reply
        except queue.Empty:
            self._stop()
            return Answer(trouble="hang", text=f"no answer within {seconds:.3g} s")
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._stop()
        code = self._process.returncode
        how = f"exit code {code}" if code >= 0 else signal.strsignal(-code)
        return Answer(trouble="crash", text=f"the process ended ({how})")

    def _loaded(self) -> Any:
        if self._process.returncode is not None:
            self._start()
        if self._description is None:
            reply = self._receive(LOAD_SECONDS)
            if isinstance(reply, str | Answer):
                raise InputError(f"cannot load {self.name}: {getattr(reply, 'text', reply)}")
            self._description = reply
        return self._description

    @property
    def signature(self) -> inspect.Signature | None:
        return self._loaded()[0]

    @property
    def hints(self) -> list[float]:
        """The numbers in the target's code, near which its behaviour may change."""
        return self._loaded()[1]

    def run(self, calls: Sequence[Call], seconds: float | None = None) -> Iterator[Answer]:
        """The answers in order, while the worker runs ahead. They end after a hang or a crash."""
        self._loaded()
        self._send(calls)
        waiting = len(calls)
        try:
            while waiting:
                # The first call may compile something.
                reply = self._receive((seconds or self.timeout) * (1 if self._is_warm else 2))
                self._is_warm = True
                waiting = 0 if isinstance(reply, Answer) else waiting - 1
                yield Answer(*reply)
        finally:
            if waiting:
                self._stop()


def name_of(function: str | Callable[..., Any]) -> str:
    """`module:name` for a function that can be imported, and otherwise its plain name."""
    if isinstance(function, str):
        return function
    name = getattr(function, "__name__", type(function).__name__)
    parts = (getattr(function, "__module__", None) or "__main__").split(".")
    for module in (".".join(parts[: depth + 1]) for depth in range(len(parts))):
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is function:
            return f"{module}:{name}"
    return name


def _check_name(name: str) -> None:
    where, _, function = name.rpartition(":")
    if not where or not all(part.isidentifier() for part in function.split(".")):
        raise InputError(f"write the target as package.module:function or file.py:function, not {name}")
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"cannot load {name}: there is no file {where}")
    if os.environ.get(_RUNNING) == name:
        raise InputError(f"{where} certifies itself when it is imported; pass the function and not its name")


def _pickled(thing: Any) -> bytes:
    """A function from the user's own files goes by value: the worker may not find or safely run them."""
    module = inspect.getmodule(thing.func if isinstance(thing, partial) else thing)
    file = Path(getattr(module, "__file__", None) or sysconfig.get_path("stdlib"))
    installed = "site-packages" in file.parts or file.is_relative_to(sysconfig.get_path("stdlib"))
    if module and not installed and module.__name__.partition(".")[0] not in ("numeric", "verify"):
        with _pickling, suppress(TypeError, pickle.PicklingError):  # it may still go by name
            cloudpickle.register_pickle_by_value(module)
            try:
                return cloudpickle.dumps(thing)
            finally:
                cloudpickle.unregister_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"cannot send {name_of(thing)} to a worker process: {error}") from None


def _relay(stream: IO[bytes], replies: queue.SimpleQueue[Any]) -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)
