"""Set up .venv and open the dashboard. Needs only Python 3.11 or later.

python start.py [--port N]             open the dashboard
python start.py test [PYTEST OPTIONS]  run the tests
python start.py install                only install, with the tools for the tests
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "installed.txt"
PLAIN, WITH_TOOLS = ".", ".[dev]"


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] < (3, 11):  # noqa: UP036
        sys.exit(f"nircore needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    command, rest = (arguments or [""])[0], arguments[1:]
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    install(WITH_TOOLS if command in ("test", "install") else PLAIN)
    if command == "install":
        return 0
    if command == "test":
        return python("-m", "pytest", "-n", "2", "--dist", "loadfile", *rest)
    if os.name != "nt":
        os.execv(PYTHON, [str(PYTHON), "-P", "-m", "nircore", "app", *arguments])
    return python("-m", "nircore", "app", *arguments)


def install(target: str) -> None:
    """Run pip, unless nothing has changed since it last succeeded."""
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() in (state(target), state(WITH_TOOLS)):
        return
    if not PYTHON.exists() or python("-m", "pip", "--version"):
        create()
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    if python("-m", "pip", "install", "--constraint", "requirements.txt", "--editable", target):
        sys.exit("The installation failed; pip's message above says why. Run this again to resume.")
    STAMP.write_text(state(target))


def create() -> None:
    try:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt", clear=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{VENV} could not be made ({error}). On Debian or Ubuntu, install python3-venv.")


def state(target: str) -> str:
    """A hash of what is asked for and what is installed."""
    asked = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt")]
    folders = ("Lib/site-packages/*.dist-info", "lib/*/site-packages/*.dist-info")
    installed = sorted(str(path) for pattern in folders for path in VENV.glob(pattern))
    return hashlib.sha256(repr((target, asked, installed)).encode()).hexdigest()


def python(*arguments: str) -> int:
    return subprocess.call([str(PYTHON), *arguments], cwd=ROOT)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
