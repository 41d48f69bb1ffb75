"""`make run` with stand-ins for Python, so that nothing is installed."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import IS_WINDOWS

PYTHON = """#!/bin/sh
case "$1 $2" in
"-c "*) exec {real} -c "import sys; sys.version_info = {version}; exec(sys.argv[1])" "$2" ;;
"-m venv") rm -rf .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python ;;
"-m pip") printf '#!/bin/sh\\necho opened with {version[1]}' > .venv/bin/nplm-tui
    chmod +x .venv/bin/nplm-tui ;;
esac
"""


def python(minor):
    path = Path(f"python3.{minor}").resolve()
    path.write_text(PYTHON.format(real=sys.executable, version=(3, minor)))
    path.chmod(0o755)
    return path


def make_run(minor):
    makefile = Path(__file__).parents[1] / "Makefile"
    command = ["make", "-f", makefile, "run", f"PYTHON={python(minor)}"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.skipif(IS_WINDOWS or not shutil.which("make"), reason="needs make and a POSIX shell")
def test_an_old_python_is_named_first_and_a_second_try_works():
    Path("pyproject.toml").touch()
    subprocess.run([python(10), "-m", "venv"], check=True)  # as an earlier attempt left it
    first = make_run(10)
    assert first.returncode and first.stderr.startswith("nplm-tui needs Python 3.11 or later")
    assert "opened with 12" in make_run(12).stdout
    assert "Installing" not in make_run(12).stdout
