"""Times a large logistic regression, read from CSV, and with --numpyro also a hierarchical model.

example: python3 -m bench.large --numpyro
"""

import argparse
import filecmp
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from . import simulated
from .cases import Case
from .fits import chains, read_fit
from .gradient import Gradients, check_agreement, gradients
from .measures import FIT
from .options import add_common_options, describe_conditions, settings_from
from .process import CaseError, Command, Finished, conda_prefix, run
from .report import rounded, table

NUMPYRO_VERSION = "0.21"
PEER = Path(__file__).with_name("numpyro_peer.py")
DRAWS = 100

Rows = Iterator[list[str]]


def row(title: str, ours: float, peer: str, theirs: float, *, more_is_better: bool = False) -> list[str]:
    return [
        title,
        rounded(ours),
        peer,
        rounded(theirs),
        rounded(ours / theirs if more_is_better else theirs / ours),
    ]


def one_chain(case: Case, threads: int) -> tuple[Path, float, int]:
    """A short chain's draws alone, its seconds for each gradient, and the peak bytes of the whole run."""
    folder = case.new_folder()
    options: Command = ["--chains", 1, "--warmup", DRAWS, "--draws", DRAWS, "--seed", case.settings.seed]
    command = case.command("run", case.data, "-o", folder / FIT, "--threads", threads, *options)
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise CaseError(f"bmod run ended with status {child.returncode}")
    text = chains(folder / FIT)[0].read_text()
    (seconds,) = re.findall(r"([\d.]+) seconds \(Total\)", text)
    # The fit's own count includes the scouts, whose time is not the chain's.
    evaluations = json.loads((folder / FIT / "fit.json").read_text())["chains"][0]["gradient_evaluations"]
    (folder / "draws").write_text(re.sub(r"(?m)^#.*\n", "", text))
    return folder / "draws", float(seconds) / evaluations, 1024 * usage.ru_maxrss


def threads_and_memory(case: Case, rows: int) -> Rows:
    runs = [[one_chain(case, threads) for threads in (1, 2)] for _ in range(case.settings.rounds)]
    if not all(filecmp.cmp(one[0], two[0], shallow=False) for one, two in runs):
        raise CaseError("the draws depend on the number of threads")
    alone, shared = (min(pair[side][1] for pair in runs) for side in (0, 1))
    data_bytes = 8 * rows * (simulated.PREDICTORS + 1)
    yield row("logistic: a chain's gradient on two threads (µs)", 1e6 * shared, "one thread", 1e6 * alone)
    rates = data_bytes / shared / 1e9, data_bytes / alone / 1e9
    yield row(
        "logistic: data read on two threads (GB/s)", rates[0], "one thread", rates[1], more_is_better=True
    )
    peak = max(result[2] for pair in runs for result in pair)
    yield row("logistic: peak memory of `run` (MB)", peak / 1e6, "the data as doubles", data_bytes / 1e6)


def numpyro_gradient(case: Case, python: Path, points: Path, ours: float) -> float:
    """Seconds for one, on one core."""

    def evaluate(path: Path, repeats: int) -> Finished:
        core: Command = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
        return run(*core, python, PEER, case.model.stem, case.data, "gradient", path, repeats)

    repeats = max(8, round(case.settings.seconds / ours))
    _, *lines, seconds = evaluate(points, repeats).output.splitlines()
    vectors = [[float(field) for field in line.split(",")] for line in points.read_text().splitlines()]
    expected = gradients(lambda path, _: case.bmod("logp", case.data, "--at", path), vectors, points)
    for gradient, line in zip(expected, lines, strict=True):
        check_agreement(
            gradient or [], [float(field) for field in line.split(",")[1:]], case.settings.tolerance
        )
    return float(seconds) / repeats


def gradient_rows(case: Case, python: Path | None) -> Rows:
    title, checked = f"{case.model.stem}: gradient on one thread (µs)", Gradients(case)
    ours, theirs = checked.seconds_each()
    yield row(title, 1e6 * ours, "CmdStan", 1e6 * theirs)
    if python:
        yield row(title, 1e6 * ours, "NumPyro", 1e6 * numpyro_gradient(case, python, checked.points, ours))


def sampling_rows(case: Case, python: Path) -> Rows:
    """Each side is one process, from source to draws on disk."""
    seed, folders = case.settings.seed, [case.new_folder(), case.new_folder()]
    seconds = [
        case.bmod("run", case.data, "-o", folders[0] / FIT, "--seed", seed).seconds,
        run(python, PEER, case.model.stem, case.data, "sample", folders[1] / FIT, seed).seconds,
    ]
    rates = [
        read_fit(case.settings.bmod, folder / FIT).ess / taken
        for folder, taken in zip(folders, seconds, strict=True)
    ]
    yield row(f"{case.model.stem}: source to draws (s)", seconds[0], "NumPyro", seconds[1])
    yield row(
        f"{case.model.stem}: ESS per second of that", rates[0], "NumPyro", rates[1], more_is_better=True
    )


def measure(arguments: argparse.Namespace, scratch: Path) -> None:
    settings = settings_from(arguments)
    conditions = describe_conditions(settings)
    python = conda_prefix("numpyro", NUMPYRO_VERSION) / "bin" / "python" if arguments.numpyro else None
    models = [simulated.logistic(arguments.cache, arguments.rows), simulated.hierarchical(arguments.cache)]
    large, grouped = (Case(model, settings, Path(tempfile.mkdtemp(dir=scratch))) for model in models)
    for case in (large, grouped):
        case.cmdstan.gradient_driver(case.stan_source)
    if arguments.build_only:
        return
    # A child's peak memory starts at this process's, so it is taken before CmdStan's data pass through here.
    rows = [*threads_and_memory(large, arguments.rows), *gradient_rows(large, python)]
    if python:
        rows += [*gradient_rows(grouped, python), *sampling_rows(grouped, python)]
    title = f"# A logistic regression of {arguments.rows:,} rows by {simulated.PREDICTORS}"
    print(title, conditions, table(["Measure", "bmod", "Against", "Its figure", "Ratio"], rows), sep="\n\n")


def main() -> int:
    parser = argparse.ArgumentParser(
        "python3 -m bench.large", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--rows", type=int, default=1_000_000, help="of the logistic regression (%(default)s)"
    )
    parser.add_argument("--numpyro", action="store_true", help="also time NumPyro, which is installed once")
    add_common_options(parser)
    try:
        with tempfile.TemporaryDirectory(prefix="bmod-bench-") as scratch:
            measure(parser.parse_args(), Path(scratch))
    except (CaseError, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
