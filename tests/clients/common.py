"""What the tests of clients share. `make test-clients` sets BMOD and CMDSTAN."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BMOD = os.environ["BMOD"]
HERE = Path(__file__).parent
MODEL = HERE / "model.stan"
DATA = {"n": 10, "y": 3, "counts": [2, 3, 5]}
THETA_MEAN = 4 / 12
B_MEAN = [[11, 12, 13], [21, 22, 23]]


def run(*words, **options):
    done = subprocess.run(
        [str(word) for word in words],
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    if done.returncode:
        raise AssertionError(f"{words} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.data = cls.folder / "data.json"
        cls.data.write_text(json.dumps(DATA))

    @classmethod
    def build(cls, model, name, *options):
        run(BMOD, "build", model, "-o", cls.folder / name, *options)
        return cls.folder / name
