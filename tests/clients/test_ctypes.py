"""A library from `bmod build --shared`, called through ctypes as BridgeStan's Python client calls it."""

import ctypes
import json
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_uint, c_void_p

import numpy as np
from common import BMOD, DATA, HERE, MODEL, InFolder, run
from numpy.testing import assert_allclose, assert_array_equal

DOUBLES = np.ctypeslib.ndpointer(np.float64)
MESSAGE = POINTER(c_char_p)
SYMBOLS = """major_version minor_version patch_version model_construct model_destruct free_error_msg name
    model_info param_names param_unc_names param_num param_unc_num param_constrain param_unconstrain
    param_unconstrain_json param_initialize log_density log_density_gradient log_density_hessian
    log_density_hessian_vector_product rng_construct rng_destruct set_print_callback"""


class Model:
    def __init__(self, path, data):
        self.library = ctypes.CDLL(path)
        construct = self.function(
            "model_construct", c_void_p, c_char_p, c_uint, MESSAGE
        )
        self.handle = construct(json.dumps(data).encode(), 1, None)
        self.dimension = self.function("param_unc_num", c_int, c_void_p)(self.handle)

    def function(self, name, result, *arguments):
        return ctypes.CFUNCTYPE(result, *arguments)((f"bs_{name}", self.library))

    def evaluate(self, point):
        types = c_void_p, c_bool, c_bool, DOUBLES, POINTER(c_double), DOUBLES, MESSAGE
        evaluate = self.function("log_density_gradient", c_int, *types)
        density, gradient, message = c_double(), np.empty(self.dimension), c_char_p()
        if evaluate(
            self.handle, True, True, point, byref(density), gradient, byref(message)
        ):
            raise RuntimeError(message.value.decode())
        return [density.value, *gradient]


class Ctypes(InFolder):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.path = cls.build(MODEL, "model.so", "--shared")
        cls.model = Model(cls.path, DATA)
        cls.points = np.random.default_rng(1).normal(size=(200, cls.model.dimension))

    def test_exports(self):
        exported = run(
            "nm",
            "--dynamic",
            "--defined-only",
            "--extern-only",
            "--format=just-symbols",
            self.path,
        ).split()
        self.assertCountEqual(
            [name for name in exported if not name.endswith("_R")],
            [f"bs_{name}" for name in SYMBOLS.split()],
        )
        self.assertEqual(c_int.in_dll(self.model.library, "bs_major_version").value, 2)
        self.assertIn(
            b"STAN_THREADS=true",
            self.model.function("model_info", c_char_p, c_void_p)(self.model.handle),
        )

    def test_agrees_with_logp_on_many_threads(self):
        np.savetxt(self.folder / "points.csv", self.points, delimiter=",")
        table = run(
            BMOD, "logp", MODEL, self.data, "--at", self.folder / "points.csv"
        ).splitlines()
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(self.model.evaluate, self.points))
        assert_allclose(results, np.loadtxt(table[1:], delimiter=","), rtol=1e-11)

    def test_calls_from_r(self):
        theirs = run("Rscript", HERE / "bridgestan.R", self.path, self.data)
        expected = self.model.evaluate(np.zeros(self.model.dimension))
        assert_allclose(json.loads(theirs), expected, atol=1e-12)

    def test_two_models_in_one_process(self):
        before = self.model.evaluate(self.points[0])
        source = self.folder / "other.stan"
        source.write_text(
            'parameters { real x; } model { if (x > 1) reject("too far"); target += 3 * x; }'
        )
        other = Model(self.build(source, "other.so", "--shared", "--backend", "c"), {})
        self.assertEqual(other.evaluate(np.array([0.5])), [1.5, 3])
        with self.assertRaisesRegex(RuntimeError, "too far"):
            other.evaluate(np.array([2.0]))
        assert_array_equal(self.model.evaluate(self.points[0]), before)
