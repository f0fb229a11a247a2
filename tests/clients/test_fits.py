"""Fits in other programs' readers, a sampler under cmdstanr, and chains run by GNU parallel."""

import csv
import io
import json
import os
from pathlib import Path

import cmdstanpy
from common import B_MEAN, BMOD, HERE, MODEL, THETA_MEAN, InFolder, run
from numpy.testing import assert_allclose


def column_of(text, key, column):
    rows = csv.DictReader(
        line for line in io.StringIO(text) if not line.startswith("#")
    )
    return {row[key]: float(row[column]) for row in rows}


class Fits(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.sampler = cls.build(MODEL, "model")
        cls.fit = cls.folder / "fit"
        run(cls.sampler, cls.data, "--seed", 7, "--draws", 400, "-o", cls.fit)
        run(cls.sampler, "--resume", cls.fit, "--draws", 1000)
        cls.summary = run(BMOD, "summary", cls.fit, "--csv")
        cls.means = column_of(cls.summary, "variable", "mean")

    def test_stansummary(self):
        table = self.folder / "summary.csv"
        program = Path(os.environ["CMDSTAN"]) / "bin" / "stansummary"
        run(
            program,
            "--sig_figs",
            12,
            "--csv_filename",
            table,
            *self.fit.glob("chain-*.csv"),
        )
        theirs = column_of(table.read_text(), "name", "Mean")
        assert_allclose(
            [theirs[name] for name in self.means], list(self.means.values()), rtol=1e-10
        )

    def test_from_csv(self):
        assert_allclose(
            cmdstanpy.from_csv(self.fit).stan_variable("b").mean(axis=0),
            B_MEAN,
            atol=0.05,
        )

    def test_cmdstanr_and_posterior(self):
        theirs = json.loads(
            run(
                "Rscript", HERE / "cmdstanr.R", self.fit, self.sampler, self.data
            ).splitlines()[-1]
        )
        for column in ("mean", "rhat", "ess_bulk"):
            ours = column_of(self.summary, "variable", column)
            assert_allclose(
                [row[column] for row in theirs["fit"]], list(ours.values()), rtol=1e-6
            )
        self.assertEqual([row["variable"] for row in theirs["fit"]], list(self.means))
        self.assertAlmostEqual(theirs["sampled"], THETA_MEAN, delta=0.01)
        self.assertAlmostEqual(theirs["mode"], 0.3, delta=1e-4)

    def test_rstan(self):
        script = """fit <- rstan::read_stan_csv(Sys.glob("fit/chain-*.csv"))
            cat(format(mean(rstan::extract(fit)$theta), digits = 15))"""
        theirs = float(run("Rscript", "-e", script, cwd=self.folder))
        self.assertAlmostEqual(theirs, self.means["theta"], places=12)

    def test_gnu_parallel(self):
        line = "./model data.json --seed 7 --first-chain {} --chains 1 -o pieces/{} --quiet"
        run(
            "parallel",
            *line.split(),
            ":::",
            1,
            2,
            3,
            4,
            cwd=self.folder,
            env={**os.environ, "HOME": self.folder},
        )
        self.assertEqual(
            run(BMOD, "summary", self.folder / "pieces", "--csv"), self.summary
        )
