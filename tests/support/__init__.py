"""Where things are, and how tests run isacheck."""
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ISACHECK_BUILD", SOURCE / "build")).resolve()
ISACHECK = BUILD / "cli/isacheck"
SHARED = SOURCE.parent / "shared"


def run(*command, status=0, timeout=300, **options):
    """Runs a command, captures its text, and checks its exit status unless that is None."""
    options.setdefault("errors", "replace")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in command], capture_output=True,
                            timeout=timeout, **options)
    assert status in (None, result.returncode), (
        f"{command} exited {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def isacheck(*args, cpu=None, **options):
    """Runs isacheck, on an emulated processor if `cpu` names one of QEMU's."""
    emulator = [need("qemu-x86_64"), "-cpu", cpu] if cpu else []
    return run(*emulator, ISACHECK, *args, **options)


def isacheck_json(*args, **options):
    document = json.loads(isacheck(*args, "--json", **options).stdout)
    assert document["schema"] == 1
    return document


def need(program):
    """The program's path. Skips the test without it, so that a plain `meson test` can pass."""
    path = shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    return path or pytest.skip(f"{program} is not installed")
