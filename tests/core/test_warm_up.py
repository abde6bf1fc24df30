"""After a warm-up, no request has to wait for the compiler. Each check needs a fresh process."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
from numba.extending import is_jitted

import kmeans_core
from kmeans_core.profile import profile

OPTIONS = [{}, {"metric": "cosine"}, {"scale": "standard", "missing": "mean"}]


def signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith("kmeans_core.")]
    kernels = {one for module in modules for one in vars(module).values() if is_jitted(one)}
    return {(one.__name__, types) for one in kernels for types in one.signatures}


def tables():
    random = np.random.default_rng(0)
    for shape, dtype in itertools.product([(5, 1), (300, 40), (60_000, 3)], ["f4", "f8"]):
        groups = random.integers(3, size=(shape[0], 1))
        yield (random.standard_t(3, shape) + 20 * groups).astype(dtype)


def check_scoring(stored):
    kmeans_core.warm_up_scoring()
    ready, model = signatures(), kmeans_core.Model.from_bytes(stored)
    for rows in tables():
        model.score(rows[:, :1])
        model.contributions(rows[:, :1], 1)
    assert signatures() == ready != set()


def check_fitting():
    kmeans_core.warm_up()
    ready = signatures()
    for rows, options in itertools.product(tables(), OPTIONS):
        weights = np.arange(len(rows)) % 3 if options else None
        for fit in (
            kmeans_core.fit(rows, min(len(rows), 20), weights=weights, **options),
            kmeans_core.fit(np.asfortranarray(rows), 2, init=rows[:2], weights=weights, **options),
            kmeans_core.sweep(rows, weights=weights, **options).best,
        ):
            fit.model.score(rows)
            profile(rows, fit, [str(column) for column in range(rows.shape[1])], weights)
    assert not signatures() - ready, signatures() - ready


def test_a_warm_up_leaves_nothing_to_compile():
    stored = kmeans_core.fit([1, 2, 8, 9], 2, scale="standard").model.to_bytes()
    command = [sys.executable, "-m", "tests.core.test_warm_up"]
    subprocess.run(command, input=stored, cwd=Path(__file__).parents[2], check=True)


if __name__ == "__main__":
    check_scoring(sys.stdin.buffer.read())
    check_fitting()
