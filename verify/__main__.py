"""Starts the `scoreproof` command, also as `python -m verify`."""

import gc
import io
import signal
import sys


def run() -> None:
    # Python would answer Ctrl-C only once a call into Arb, z3 or numpy is over. The system does so at once.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(50_000)  # sympy's many small objects would set the collector off again and again
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the encoding lacks must not cost the answer
        sys.stdout.reconfigure(errors="backslashreplace")
    from verify.cli import CANNOT_TELL, main

    try:
        main(prog_name="scoreproof")
    except Exception:
        sys.excepthook(*sys.exc_info())
        sys.exit(CANNOT_TELL)  # Python's own code for a crash is 1, which here means no
    finally:
        gc.freeze()  # so that leaving does not wait for a last collection


if __name__ == "__main__":
    run()
