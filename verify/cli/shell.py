"""`scoreproof shell`: Python, with the vocabulary and the main calls loaded."""

import click

BANNER = """scoreproof: Python with the vocabulary, sympy's functions and {calls} loaded.
The variables {variables} are ready. Try
  derive(crps(Normal(mu, sigma), y))
  value("crps(Gamma(2, 1), 0.3)")
Leave with exit() or Ctrl-D."""

CALLS = {"verify": ("derive", "prove", "analyze_rule", "certify"), "numeric": ("value", "vectorize")}
VARIABLES = "x y z a b k n p q s t w mu sigma nu xi alpha eps"


@click.command()
def command() -> None:
    """Explore in Python, with the vocabulary loaded.

    \b
    scoreproof shell
    echo 'derive(crps(Normal(mu, sigma), y)).gradient(mu)' | scoreproof shell
    """
    import code
    import signal
    import sys
    from contextlib import suppress
    from importlib import import_module
    from rlcompleter import Completer

    import sympy as sp

    import theorems
    from theorems.parser.functions import CONSTANTS, NAMES

    class Console(code.InteractiveConsole):
        def showtraceback(self) -> None:
            if isinstance(error := sys.exception(), theorems.InputError):
                self.write(f"{error}\n")
            elif isinstance(error, KeyboardInterrupt):
                self.write("\nInterrupted\n")
            else:
                super().showtraceback()

    names = {
        name: getattr(sp, name) for name in (*NAMES, *CONSTANTS, "symbols", "latex") if hasattr(sp, name)
    }
    names |= {name: getattr(theorems, name) for name in theorems.__all__}
    names |= {name: getattr(import_module(home), name) for home, calls in CALLS.items() for name in calls}
    names |= {symbol.name: symbol for symbol in sp.symbols(VARIABLES)} | {"sympy": sp}
    with suppress(ImportError):  # Windows has no readline
        import readline

        readline.set_completer(Completer(names).complete)
        readline.parse_and_bind("tab: complete")
    calls = ", ".join(name for names in CALLS.values() for name in names)
    if sys.stdin.isatty():
        signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C goes back to the prompt
    Console(names).interact(BANNER.format(calls=calls, variables=VARIABLES), exitmsg="")
