"""The command as a process: signals, terminals, seeds, stray files and limits."""

import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import z3
from click.testing import CliRunner

import verify
from verify.cli import main
from verify.stopping import write_whole

pty, resource = pytest.importorskip("pty"), pytest.importorskip("resource")

FORECASTS = Path(__file__).parents[2] / "examples" / "forecasts.csv"
PATIENCE = 300  # seconds, after which a test fails in place of hanging
FILES = {
    # It starts a program, and then stays in compiled code for hours.
    "stuck.py": """
import subprocess, sys
def f(x):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(900)"])
    return sum(range(10**13))
""",
    "stuck.toml": """
package = "math"
a = {target = "stuck.py:f", expr = "x"}
b = {target = "stuck.py:f", expr = "x"}
""",
    "naive.py": "import math\nf = lambda x: math.log(1 + x)",
    "claims.py": """
import naive
from theorems import Claim, parse
texts = "kl(p, q) <= kl(q, p) + 1/2", "x*y + z <= x**2 + y**2 + z**2 + 1"
CLAIMS = [Claim(id=str(len(text)), title="", statement=parse(text)) for text in texts]
""",
}


def slow(*lines):
    return [pytest.param(line, marks=pytest.mark.slow) for line in lines]


OTHERS = slow(
    "show kullback/eq-1-ties",
    "derive 'kl(Gamma(a, b), Gamma(c, d))' --steps",
    "prove 'kl(p, q) <= kl(q, p)' --seed 4",
    "rule 'abs(q - y)**3' --plot a.pdf",
    "certify naive.py:f 'log(1 + x)' --cases 200 --html a.html",
    "certify a.csv 'kl(p, q)' --cases 50 --write-cases",
    "audit scipy --only '*entr' --cases 100",
    f"compare {shlex.quote(str(FORECASTS))} --plot a.png",
    "simulate --trajectories 100 --plot a.svg",
    "report a predictability/theorem-3 claims.py --workers {workers}",
)
VALUE, CHECK = "value 'crps(Normal(0, 1), 0.3)'", "check claims.py --examples 20 --workers {workers}"


def start(folder, line, env=(), limits=(), **options):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a test run in the background ignores it
        for kind, most in dict(limits).items():
            resource.setrlimit(kind, (most, most))

    folder.mkdir(exist_ok=True)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "verify", *shlex.split(line)],
        cwd=folder,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | dict(env),
        preexec_fn=prepare,
        start_new_session=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def until(condition):
    end = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.05)


def is_over(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def new_files(folder):
    paths = (path for path in folder.rglob("*") if path.name not in FILES)
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
@pytest.mark.parametrize(
    ("line", "workers"),
    [
        ("certify stuck.py:f x --timeout 900", 2),
        ("check claims.py --workers 2 --examples 1000000", 2),
        pytest.param("audit stuck.toml --timeout 900", 2, marks=pytest.mark.slow),
    ],
)
def test_a_signal_leaves_no_worker(tmp_path, line, workers, send, number):
    with start(tmp_path, line) as process:
        try:
            parent = psutil.Process(process.pid)
            until(lambda: len(parent.children(recursive=True)) >= workers)
            family = parent.children(recursive=True)
            send(process.pid, number)
            assert process.communicate(timeout=PATIENCE) == (b"", b"")
            until(lambda: all(map(is_over, family)))
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    assert process.returncode == -number and not new_files(tmp_path)


def test_ctrl_c_ends_a_call_into_compiled_code(tmp_path):
    (tmp_path / "endless.py").write_text("print('started', flush=True)\nsum(range(10**13))")
    with start(tmp_path, "check endless.py", limits={resource.RLIMIT_CPU: 60}) as process:
        assert process.stderr.readline() == b"started\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate() == (b"", b"") and process.returncode == -signal.SIGINT


def test_z3_is_not_left_to_swallow_ctrl_c(monkeypatch):
    settings, real = [], z3.Solver.set
    monkeypatch.setattr(z3.Solver, "set", lambda self, **keys: settings.append(keys) or real(self, **keys))
    verify.prove("(x - 12345/7)**2 + (y*x - 3)**2 > 1e-40")
    verify.derive("expected(abs(y - a), y, Uniform(b, 7*b**2 + 13))")
    assert settings and all(keys.get("ctrl_c") is False for keys in settings)


def test_a_file_is_finished_before_ctrl_c_takes_effect(tmp_path, monkeypatch):
    real = Path.write_bytes
    monkeypatch.setattr(Path, "write_bytes", lambda *args: signal.raise_signal(signal.SIGINT) or real(*args))
    with pytest.raises(KeyboardInterrupt):
        write_whole(tmp_path / "a.csv", b"whole")
    assert new_files(tmp_path) == {Path("a.csv"): b"whole"}


@pytest.mark.parametrize("line", [VALUE, *slow(CHECK), *OTHERS])
def test_a_terminal_shows_progress_and_keeps_its_cursor(tmp_path, line):
    ours, theirs = pty.openpty()
    shown = b""
    with start(tmp_path, line.format(workers=2), {"TERM": "xterm"}, stderr=theirs, stdout=theirs):
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end is closed
            while text := os.read(ours, 4096):
                shown += text
    os.close(ours)
    assert b"0:00:00" in shown and b"\x1b[?25l" not in shown


@pytest.mark.parametrize("line", [CHECK, *slow(VALUE), *OTHERS])
def test_a_piped_run_is_quiet_tidy_and_repeatable(tmp_path, line):
    def run(n):
        folder = tmp_path / str(n)
        output, errors = start(
            folder, f"{line.format(workers=n)} --json", {"PYTHONHASHSEED": str(n)}
        ).communicate()
        assert output.startswith(b"{") and not errors
        assert all(path.parts[0] in line.split() for path in new_files(folder))
        return output, new_files(folder)

    assert run(1) == run(2)


def test_a_name_that_the_output_cannot_encode_is_escaped(tmp_path):
    process = start(tmp_path, "prove '\u03c3**2 >= 0'", {"PYTHONIOENCODING": "cp1252"})
    assert b"\\u03c3" in process.communicate()[0] and process.returncode == 0


def test_a_closed_pipe_is_not_a_no_and_the_page_is_still_written(tmp_path):
    with start(tmp_path, "certify math:fabs 'abs(x)' --cases 20 --html a.html") as process:
        process.stdout.close()
        assert not process.stderr.read()
    assert process.returncode == 128 + signal.SIGPIPE and (tmp_path / "a.html").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_crash_is_not_a_no(tmp_path):
    with open("/dev/full", "w") as full:
        process = start(tmp_path, "value 1", {"PYTHONUNBUFFERED": "1"}, stdout=full)
    assert b"No space left" in process.communicate()[1] and process.returncode == 3


@pytest.mark.parametrize("line", ["simulate --plot a.png", "certify a.csv x --write-cases"])
def test_a_read_only_folder_is_refused_before_the_work(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write anywhere
    done = CliRunner().invoke(main, line.split())
    assert done.exit_code == 2 and "read-only" in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "value 1 --digits 10001",
        "value 1 --timeout inf",
        "derive x --seconds nan",
        "prove x>0 --timeout 1e7",
        "rule q --timeout 1e7",
        "check --digits 1001",
        "check --examples 1000001",
        "check --workers 257",
        "check --seconds nan",
        "certify math:exp exp(x) --cases 1000001",
        "audit scipy --time-limit 1e7",
        "simulate --steps 1000001",
        "simulate --dimension 1001",
        "simulate --steps 1000000 --trajectories 1000000",
    ],
)
def test_an_option_past_its_limit_is_refused(line):
    done = CliRunner().invoke(main, line.split())
    assert done.exit_code == 2 and done.stderr.startswith("scoreproof: ")


@pytest.mark.parametrize("line", ["compare big.csv", *slow("certify big.csv x", "audit big.toml")])
def test_a_huge_file_is_refused_unread(tmp_path, line):
    with (tmp_path / line.split()[1]).open("wb") as file:
        file.truncate(10**10)  # a hole, which takes no room
    caps = {resource.RLIMIT_AS: 2**32, resource.RLIMIT_CPU: 60}
    process = start(tmp_path, line, {"OPENBLAS_NUM_THREADS": "1"}, caps)
    assert b"larger than the limit" in process.communicate()[1] and process.returncode == 2
