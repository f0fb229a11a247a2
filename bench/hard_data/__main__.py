"""Writes the programs of bench/hard, each beside simulated data: python3 -m bench.hard_data FOLDER.

Those that are set aside go in FOLDER/aside.
"""

import json
import random
import shutil
import sys
from pathlib import Path

from . import Data, dynamics, effects, fields, regressions, series

PROGRAMS = Path(__file__).parent.parent / "hard"
SIMULATORS = vars(dynamics) | vars(effects) | vars(fields) | vars(regressions) | vars(series)


def rounded_json(data: Data) -> str:
    """The last digits depend on the C library, and would not match a reference's fingerprint."""
    return json.dumps(json.loads(json.dumps(data), parse_float=lambda text: round(float(text), 6)))


def main() -> None:
    folder = Path(sys.argv[1])
    shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
    for program in sorted(PROGRAMS.rglob("*.stan")):
        data = SIMULATORS[program.stem](random.Random(program.stem))
        if "skip_likelihood" in program.read_text():
            data["skip_likelihood"] = 0
        (folder / program.relative_to(PROGRAMS)).with_suffix(".json").write_text(rounded_json(data))


if __name__ == "__main__":
    main()
