"""The installed Python package, against the command line. `make test-python` sets BMOD."""

import contextlib
import io
import os
import pickle
import signal
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import bmod
import numpy as np
import pandas as pd
import polars as pl
from numpy.testing import assert_allclose, assert_array_equal

FORMULA = "y ~ x + dose + (1 | g)"
LEVELS = ["low", "mid, or so", "high"]
STANDARD = "parameters { real x; } model { x ~ std_normal(); }"


def simulate():
    random = np.random.default_rng(1)
    x, dose, g = random.normal(size=120), np.arange(120) % 3, np.arange(120) // 15
    y = 1 + 2 * x + dose + random.normal(size=8)[g] + random.normal(size=120)
    columns = {
        "y": y,
        "x": x,
        "dose": np.array(LEVELS)[dose],
        "g": [f"site é{i}" for i in g],
    }
    return pd.DataFrame(columns)


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.enterClassContext(contextlib.chdir(cls.folder))
        cls.frame = simulate()
        cls.fit = bmod.formula(FORMULA, cls.frame, seed=1)
        cls.files_after_fitting = list(cls.folder.iterdir())
        cls.frame.to_csv("data.csv", index=False)
        cls.command("formula", FORMULA, "data.csv", "--seed=1", "-o", "theirs")

    @classmethod
    def command(cls, *words):
        done = subprocess.run(
            [os.environ["BMOD"], *words], capture_output=True, text=True, check=True
        )
        return done.stdout

    def table(self, *words):
        return pd.read_csv(
            io.StringIO(self.command(*words, "--csv")), float_precision="round_trip"
        )

    def test_a_fit_is_that_of_the_command_line(self):
        self.assertEqual(self.files_after_fitting, [])
        pd.testing.assert_frame_equal(
            self.fit.draws(), bmod.load("theirs").draws(), check_exact=True
        )
        ours, theirs = (
            self.fit.summary(quantiles=[0.25]),
            self.table("summary", "theirs"),
        )
        self.assertEqual(list(ours.index), list(theirs["variable"]))
        assert_array_equal(
            ours[["mean", "rhat", "lower", "q25"]],
            theirs[["mean", "rhat", "q2.5", "q25"]],
        )

    def test_questions_have_the_answers_of_the_commands(self):
        columns = ["mean"]
        assert_allclose(
            self.fit.predict()[columns], self.table("predict", "theirs")[columns]
        )
        along = self.fit.predict(along="dose")
        self.assertCountEqual(along["dose"], LEVELS)
        assert_allclose(
            along[columns], self.table("predict", "theirs", "--along=dose")[columns]
        )
        assert_allclose(
            self.fit.effects("x")[columns],
            self.table("effects", "theirs", "x")[columns],
        )
        slope = self.fit.draws()["b_x"]
        answers = self.fit.hypothesis("b_x > 2", "2 * b_x", rope=(3, 4))
        assert_allclose(
            answers["probability"], [(slope > 2).mean(), slope.between(1.5, 2).mean()]
        )
        self.assertAlmostEqual(answers["mean"].iloc[1], 2 * slope.mean())

    def test_new_rows(self):
        rows = pd.DataFrame({"x": [0.0, 1.0], "dose": "low", "g": "site é0"})
        frame, draws = self.fit.predict_draws(rows, mean=True, interval=0.5)
        assert_allclose(draws[:, 1] - draws[:, 0], self.fit.draws()["b_x"])
        assert_allclose(frame["lower"], np.quantile(draws, 0.25, axis=0), rtol=1e-3)

    def test_comparisons(self):
        flat = bmod.formula("y ~ 1", self.frame, seed=1)
        self.assertEqual(
            list(bmod.compare(flat=flat, whole=self.fit).index), ["whole", "flat"]
        )
        fewer = bmod.formula("y ~ 1", self.frame[:50], seed=1)
        with self.assertRaisesRegex(bmod.BmodError, "fit 1 and fit 2"):
            bmod.compare(flat, fewer)
        coins = [bmod.run(f"y ~ binomial(10, {p});", {"y": 3}) for p in (0.25, 0.5)]
        factor = 0.25**3 * 0.75**7 / 0.5**10
        weighed = bmod.evidence(*coins, prior_odds=[1, 2])
        self.assertAlmostEqual(weighed["probability"][1], factor / (factor + 2))

    def test_levels_keep_their_order(self):
        model = "y ~ normal(a[dose], 2); a[dose] ~ normal(0, 5);"
        frames = (
            self.frame.astype({"dose": pd.CategoricalDtype(LEVELS)}),
            pl.DataFrame(self.frame.to_dict("list")).cast({"dose": pl.Enum(LEVELS)}),
            self.frame.astype({"dose": pd.CategoricalDtype(LEVELS)}).set_index("dose"),
            {"y": self.frame["y"], "dose": pd.Categorical(self.frame["dose"], LEVELS)},
        )
        summaries = [bmod.run(model, frame, seed=1).summary() for frame in frames]
        for summary in summaries:
            self.assertEqual(list(summary.index), [f"a[{level}]" for level in LEVELS])
            assert_array_equal(summary, summaries[0])

    def test_missing_values_of_every_kind(self):
        model = "y ~ normal(mu, 1); mu ~ normal(0, 10);"
        expected = bmod.run(model, {"y": [1, 3]}, seed=1).summary()
        sources = (
            pd.DataFrame({"y": [1, np.nan, 3], "unused": [pd.Timestamp(0), [1], {}]}),
            pd.DataFrame({"y": pd.array([1, None, 3], "Int64")}),
            pd.DataFrame({"y": ["1", None, "3"]}),
            pl.DataFrame({"y": [1, None, 3]}),
            {"y": [1, None, 3]},
            {"y": np.ma.masked_equal([1, 99, 3], 99)},
        )
        for source in sources:
            with contextlib.redirect_stderr(io.StringIO()) as notes:
                assert_allclose(bmod.run(model, source, seed=1).summary(), expected)
            self.assertIn("note:", notes.getvalue())

    def test_long_identifiers_stay_apart(self):
        frame = pd.DataFrame({"y": [1.0, 2.0], "id": [2**60, 2**60 + 1]})
        fit = bmod.run("y ~ normal(a[id], 1); a[id] ~ normal(0, 1);", frame, seed=1)
        self.assertEqual(len(fit.summary()), 2)

    def test_a_stan_program_with_arrays(self):
        Path("m.stan").write_text(
            """data { int n; array[n] matrix[2, 3] m; } parameters { array[n] matrix[2, 3] b; }
            model { for (i in 1:n) to_vector(b[i]) ~ normal(to_vector(m[i]), 0.01); }"""
        )
        means = np.asfortranarray(np.arange(24).reshape(4, 2, 3))
        fit = bmod.run("m.stan", {"m": means}, set={"n": 4}, seed=1)
        tree = fit.to_arviz(log_likelihood=False, predictions=False)
        assert_allclose(tree.posterior["b"].mean(("chain", "draw")), means, atol=0.01)

    def test_arviz(self):
        tree, draws = self.fit.to_arviz(), self.fit.draws()
        assert_array_equal(tree.posterior["sigma"][2], draws["sigma"][3])
        self.assertIn(
            "site é7",
            np.concatenate(
                [c.values.astype(str) for c in tree.posterior.coords.values()]
            ),
        )
        self.assertEqual(tree.sample_stats["diverging"].dtype, bool)
        assert_array_equal(tree.observed_data["y"], self.frame["y"])
        self.assertEqual(tree.posterior_predictive["y"].shape, (4, 1000, 120))
        mean, sigma = self.fit.predict_draws(mean=True)[1], draws[["sigma"]].to_numpy()
        by_hand = -(((self.frame["y"].to_numpy() - mean) / sigma) ** 2) / 2 - np.log(
            sigma * np.sqrt(2 * np.pi)
        )
        assert_allclose(tree.log_likelihood["y"], by_hand.reshape(4, 1000, 120))

    def test_arviz_takes_any_outcome(self):
        model = "y / 10 ~ normal(mu, 1); mu ~ normal(0, 1);"
        tree = bmod.run(model, {"y": [10, 20]}, seed=1).to_arviz()
        (values,) = tree.log_likelihood.values()
        self.assertEqual(values.shape, (4, 1000, 2))

    def test_exact_and_approximate_fits(self):
        exact = bmod.run("k ~ bernoulli(0.5); y ~ bernoulli(k ? 0.9 : 0.3);", {"y": 1})
        assert_allclose(exact.draws().sort_values("k")["weight__"], [0.25, 0.75])
        self.assertRaisesRegex(bmod.BmodError, "exact", exact.to_arviz)
        self.assertIn(
            "approximate", repr(bmod.run(STANDARD, method="pathfinder", seed=1))
        )

    def test_saving_and_showing(self):
        self.fit.save(Path("ours"))
        self.assertEqual(
            self.command("summary", "ours"), self.command("summary", "theirs")
        )
        self.assertRaises(bmod.BmodError, self.fit.save, "ours")
        self.fit.save("ours", force=True)
        self.assertRegex(repr(self.fit), r"b_x +[12]\.\d+")
        self.assertRegex(
            self.fit._repr_html_(), '^<iframe sandbox srcdoc="[^"<]*svg[^"<]*" style'
        )

    def test_errors_have_their_place(self):
        with self.assertRaises(bmod.BmodError) as caught:
            bmod.run("mu ~ normal(0, 1);\ny ~ normall(mu, 1);", {"y": 1})
        self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).line, 2)
        with self.assertRaises(bmod.BmodError) as caught:
            bmod.formula(
                "y ~ x",
                self.frame.assign(x=self.frame["x"].mask(self.frame.index == 4)),
            )
        self.assertEqual(caught.exception.row, 5)
        self.assertRaisesRegex(
            TypeError, "no option 'drawz'", bmod.run, STANDARD, drawz=5
        )
        self.assertRaisesRegex(
            TypeError, "'draws' cannot be 0.5", bmod.run, STANDARD, draws=0.5
        )
        self.assertRaisesRegex(
            bmod.BmodError, "'draws' is not valid", bmod.run, STANDARD, draws=0
        )
        self.assertRaises(FileNotFoundError, bmod.run, "absent.stan")

    def test_a_doubtful_fit_warns_at_the_callers_line(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            bmod.run(STANDARD, draws=5, seed=1)
        self.assertEqual(
            (caught[0].category, caught[0].filename), (bmod.BmodWarning, __file__)
        )

    def test_progress_shows_and_ctrl_c_stops_the_chains(self):
        class Terminal(io.StringIO):
            def isatty(self):
                return True

            def flush(self):
                if self.getvalue().count("\r") == 1:
                    os.kill(os.getpid(), signal.SIGINT)

        self.addCleanup(
            signal.signal,
            signal.SIGINT,
            signal.signal(signal.SIGINT, signal.default_int_handler),
        )
        with (
            mock.patch("sys.stderr", Terminal()) as terminal,
            self.assertRaises(KeyboardInterrupt),
        ):
            bmod.run(STANDARD, warmup=10**9, chains=1)
        self.assertIn("Warming up", terminal.getvalue())
