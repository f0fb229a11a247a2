"""cmdstanpy, unchanged, on a built sampler; and ArviZ on what it returns."""

import math

import arviz_base
import cmdstanpy
import numpy as np
from common import B_MEAN, DATA, HERE, MODEL, THETA_MEAN, InFolder
from numpy.testing import assert_allclose, assert_array_equal

POINT = {"theta": 0.2, "shares": [0.2, 0.3, 0.5], "b": B_MEAN}


class CmdStanPy(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.enterClassContext(cmdstanpy.disable_logging())
        cls.model = cmdstanpy.CmdStanModel(exe_file=cls.build(MODEL, "model"))
        cls.fit = cls.sample()

    @classmethod
    def sample(cls, **options):
        return cls.model.sample(DATA, **{"seed": 1, "show_progress": False, **options})

    def test_sample(self):
        self.assertEqual(self.fit.draws().shape[:2], (1000, 4))
        assert_allclose(self.fit.stan_variable("b").mean(axis=0), B_MEAN, atol=0.05)
        summary = self.fit.summary()
        self.assertAlmostEqual(
            summary["Mean"]["theta"], THETA_MEAN, delta=4 * summary["MCSE"]["theta"]
        )
        self.assertIn("no problems detected", self.fit.diagnose())

    def test_arviz(self):
        tree = arviz_base.from_cmdstanpy(self.fit)
        assert_allclose(tree.posterior["b"].mean(("chain", "draw")), B_MEAN, atol=0.05)
        self.assertEqual(tree.sample_stats["diverging"].shape, (4, 1000))

    def test_chains_in_one_process(self):
        assert_array_equal(
            self.sample(force_one_process_per_chain=False).draws(), self.fit.draws()
        )

    def test_options(self):
        fit = self.sample(
            chains=2,
            seed=[5, 6],
            inits=[{"theta": 0.1}, {"theta": 0.9}],
            iter_warmup=150,
            iter_sampling=100,
            thin=7,
            save_warmup=True,
            metric="dense_e",
            adapt_delta=0.9,
            max_treedepth=8,
            step_size=0.5,
            sig_figs=9,
        )
        self.assertEqual(fit.draws(inc_warmup=True).shape[:2], (22 + 15, 2))
        self.assertEqual(fit.inv_metric.shape, (2, 9, 9))
        assert_allclose(np.diag(fit.inv_metric[0])[3:], 0.25, rtol=0.3)
        generated = self.model.generate_quantities(
            DATA, previous_fit=self.sample(save_warmup=True)
        )
        self.assertEqual(generated.draws(inc_warmup=True).shape, (2000, 4, 2))

    def test_without_adaptation(self):
        fit = self.sample(
            adapt_engaged=False, step_size=0.5, inv_metric=np.full(9, 0.25), inits=POINT
        )
        assert_array_equal(fit.step_size, 0.5)
        assert_array_equal(fit.inv_metric, 0.25)
        assert_allclose(fit.stan_variable("b").mean(axis=0), B_MEAN, atol=0.05)
        self.assertEqual(
            self.sample(
                adapt_engaged=False, metric="unit_e", step_size=0.3
            ).metric_type,
            "unit_e",
        )

    def test_fixed_parameters(self):
        fit = self.sample(fixed_param=True, adapt_engaged=False, inits=POINT)
        assert_allclose(fit.stan_variable("odds"), 0.25)
        self.assertAlmostEqual(fit.stan_variable("y_rep").mean(), 2, delta=0.1)
        source = self.folder / "dice.stan"
        source.write_text(
            "generated quantities { int face = discrete_range_rng(1, 6); }"
        )
        dice = cmdstanpy.CmdStanModel(exe_file=self.build(source, "dice")).sample(
            seed=1, show_progress=False
        )
        self.assertEqual(set(dice.stan_variable("face")), {1, 2, 3, 4, 5, 6})

    def test_short_form_and_csv(self):
        models = HERE.parent.parent / "models"
        model = cmdstanpy.CmdStanModel(
            exe_file=self.build(models / "proportion.bmod", "proportion")
        )
        fit = model.sample(str(models / "proportion.csv"), seed=1, show_progress=False)
        self.assertAlmostEqual(fit.stan_variable("theta").mean(), 76 / 317, delta=0.003)

    def test_optimize(self):
        mode = self.model.optimize(DATA, seed=1)
        self.assertAlmostEqual(mode.stan_variable("theta"), 0.3, delta=1e-4)
        assert_allclose(mode.stan_variable("shares"), [0.2, 0.3, 0.5], atol=1e-4)
        mode = self.model.optimize(DATA, seed=1, jacobian=True, save_iterations=True)
        self.assertAlmostEqual(mode.stan_variable("theta"), THETA_MEAN, delta=1e-4)
        self.assertGreater(len(mode.optimized_iterations_np), 3)

    def test_log_prob(self):
        without, whole = (
            self.model.log_prob(POINT, DATA, jacobian=jacobian)
            for jacobian in (False, True)
        )
        jacobian = math.log(0.2 * 0.8) + math.log(0.2 * 0.3 * 0.5) + math.log(3) / 2
        self.assertAlmostEqual(
            whole["lp__"][0] - without["lp__"][0], jacobian, places=12
        )
        self.assertAlmostEqual(without["g_theta"][0], 3 - 10 * 0.2, places=12)

    def test_generate_quantities(self):
        generated = self.model.generate_quantities(DATA, previous_fit=self.fit, seed=2)
        assert_allclose(
            generated.stan_variable("twice"), 2 * self.fit.stan_variable("theta")
        )

    def test_errors_reach_the_caller(self):
        with self.assertRaisesRegex(RuntimeError, "cannot honour 'diagnostic_file"):
            self.sample(save_latent_dynamics=True)
        with self.assertRaisesRegex(RuntimeError, "y is -1"):
            self.model.sample({**DATA, "y": -1}, show_progress=False)
