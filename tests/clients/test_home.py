"""Unchanged scripts for cmdstanpy, cmdstanr and brms, on the folder that `bmod home` names."""

import importlib.metadata
import os
import re
import shutil
from pathlib import Path
from unittest import mock

import cmdstanpy
from common import B_MEAN, BMOD, DATA, HERE, MODEL, THETA_MEAN, InFolder, run
from numpy.testing import assert_allclose


class Home(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.home = run(BMOD, "home").strip()
        settings = {"CMDSTAN": cls.home, "CC": "false", "CXX": "false"}
        cls.enterClassContext(mock.patch.dict(os.environ, settings))
        cls.enterClassContext(cmdstanpy.disable_logging())
        cls.model = cmdstanpy.CmdStanModel(
            stan_file=shutil.copy(MODEL, cls.folder / "my model.stan"),
            cpp_options={"STAN_THREADS": True},
            stanc_options={"O1": True},
        )

    def test_example_of_cmdstanpy(self):
        description = importlib.metadata.metadata("cmdstanpy")["Description"]
        names = {}
        exec(re.search("```python\n(.*?)```", description, re.DOTALL)[1], names)  # noqa: S102
        fit = names["fit"]
        self.assertEqual(fit.metadata.cmdstan_config["written_by"], "bmod")
        self.assertAlmostEqual(fit.summary()["Mean"]["theta"], 0.25, delta=0.02)

    def test_summary_is_that_of_cmdstan(self):
        fit = self.model.sample(DATA, seed=1, show_progress=False)
        self.assertIn("no problems detected", fit.diagnose())
        ours = fit.summary(percentiles=(10, 50))
        real = Path(shutil.which("python")).parent / "cmdstan"
        with mock.patch.dict(os.environ, CMDSTAN=str(real)):
            theirs = fit.summary(percentiles=(10, 50))
        self.assertEqual(list(ours.index), list(theirs.index))
        self.assertEqual(list(ours.columns), list(theirs.columns))
        # test_fits holds the other columns to R's posterior, from which CmdStan differs a little.
        shared = ["Mean", "StdDev", "MAD", "10%", "50%", "ESS_bulk", "ESS_bulk/s"]
        assert_allclose(ours[shared], theirs[shared], rtol=1e-4)

    def test_approximations(self):
        methods = {
            self.model.pathfinder: {"num_threads": 2, "inits": [{}, {}, {}, {}]},
            self.model.laplace_sample: {},
            self.model.variational: {"algorithm": "fullrank", "adapt_iter": 50},
        }
        for method, options in methods.items():
            folder = self.folder / method.__name__
            method(DATA, seed=1, output_dir=folder, **options)
            fit = cmdstanpy.from_csv(min(folder.glob("*.csv")))
            wanted = {"mean": False} if method == self.model.variational else {}
            b, theta = (fit.stan_variable(name, **wanted) for name in ("b", "theta"))
            assert_allclose(b.mean(axis=0), B_MEAN, atol=0.1)
            self.assertAlmostEqual(theta.mean(), THETA_MEAN, delta=0.03)
            self.assertEqual(fit.metadata.cmdstan_config["approximate"], 1)

    def test_pathfinder_starts_the_sampler(self):
        inits = self.model.pathfinder(DATA, seed=1).create_inits(seed=1)
        fit = self.model.sample(DATA, seed=1, inits=inits, show_progress=False)
        assert_allclose(fit.stan_variable("b").mean(axis=0), B_MEAN, atol=0.05)

    def test_diagnose(self):
        table = self.model.diagnose(data=DATA)
        assert_allclose(table["model"], table["finite_diff"], atol=1e-5)

    def test_errors_name_their_place(self):
        source = self.folder / "wrong.stan"
        source.write_text("model { y ~ normal(0, 1); }")
        with self.assertRaisesRegex(ValueError, "wrong.stan:1:9"):
            cmdstanpy.CmdStanModel(stan_file=source)

    def test_examples_of_cmdstanr(self):
        """The first looks for CmdStan in its default place."""
        (self.folder / ".cmdstan").mkdir()
        (self.folder / ".cmdstan" / "cmdstan-2.39.0").symlink_to(self.home)
        settings = {"HOME": str(self.folder), "cmdstanr_no_ver_check": "true"}
        run("Rscript", HERE / "cmdstanr_examples.R", env={**os.environ, **settings})

    def test_brms(self):
        self.assertEqual(run("Rscript", HERE / "brms.R").count("brm() took"), 10)
