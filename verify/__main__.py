"""Runs the command as `python -m verify`."""

from verify.cli import main

if __name__ == "__main__":
    main(prog_name="scoreproof")
