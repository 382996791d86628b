"""CuPy's own routines, against NumPy's."""

import cupy
import cupyx.scipy.sparse
import numpy
import pytest

X = numpy.random.default_rng(0).standard_normal((12, 12))
WITH_NANS = numpy.where(X > 1, numpy.nan, X.round())

ROUTINES = {
    "arithmetic": lambda xp, a: xp.exp(a) * a.T,
    "half": lambda xp, a: a.astype("e") * xp.float16(2),
    "complex": lambda xp, a: abs(a + 1j),
    "sum": lambda xp, a: a.sum(0),
    "scan": lambda xp, a: a.cumsum(),
    "product": lambda xp, a: a @ a.T,
    "fft": lambda xp, a: xp.fft.rfft(a),
    "solve": lambda xp, a: xp.linalg.solve(a, a[0]),
    "singular values": lambda xp, a: xp.linalg.svd(a, compute_uv=False),
}


@pytest.mark.parametrize("name", ROUTINES)
def test_routine(name):
    numpy.testing.assert_allclose(ROUTINES[name](cupy, cupy.asarray(X)).get(), ROUTINES[name](numpy, X), atol=1e-9)


def test_sorts_are_stable_and_put_nan_last():
    with cupy.cuda.Stream(non_blocking=True):
        device = cupy.asarray(WITH_NANS)
        cupy.testing.assert_array_equal(cupy.sort(device, axis=0), numpy.sort(WITH_NANS, axis=0))
        cupy.testing.assert_array_equal(cupy.argsort(device), numpy.argsort(WITH_NANS, kind="stable"))
        cupy.testing.assert_array_equal(cupy.lexsort(device), numpy.lexsort(WITH_NANS))


def test_cub_falls_back_on_cupys_kernels():
    cupy._core.set_routine_accelerators(["cub"])
    try:
        numpy.testing.assert_allclose(cupy.asarray(X).sum(0).get(), X.sum(0))
        numpy.testing.assert_allclose(cupy.asarray(X).cumsum().get(), X.cumsum())
    finally:
        cupy._core.set_routine_accelerators([])


@pytest.mark.parametrize("make", [cupy.random.RandomState, cupy.random.default_rng])
def test_random_numbers(make):
    first, again = (make(1).standard_normal(20_000).get() for _ in range(2))
    assert (first == again).all() and abs(first.mean()) < 0.03 and abs(first.std() - 1) < 0.03


def test_sparse_product():
    matrix = cupyx.scipy.sparse.csr_matrix(cupy.asarray(X.round()))
    numpy.testing.assert_allclose((matrix @ cupy.asarray(X[0])).get(), X.round() @ X[0])
