"""Runs meson's C tests, so that one run of pytest counts everything."""
import json
import os

import pytest

from support import BUILD, run

TESTS = [test for test in json.loads((BUILD / "meson-info/intro-tests.json").read_text())
         if "isacheck:cli" not in test["suite"]]


@pytest.mark.parametrize("test", TESTS, ids=lambda test: test["name"])
def test_program(test):
    run(*test["cmd"], env=os.environ | test["env"], cwd=test["workdir"] or BUILD)
