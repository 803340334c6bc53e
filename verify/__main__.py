"""Starts the `scoreproof` command, also as `python -m verify`."""

import gc
import signal


def run() -> None:
    # Python would answer Ctrl-C only once a call into Arb, z3 or numpy is over. The system does so at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(50_000)  # sympy's many small objects would set the collector off again and again
    from verify.cli import main

    try:
        main(prog_name="scoreproof")
    finally:
        gc.freeze()  # so that leaving does not wait for a last collection


if __name__ == "__main__":
    run()
