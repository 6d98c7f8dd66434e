"""Times one Python alternative on arrays read from files, and prints its best time in seconds."""

import sys
import time
from collections.abc import Callable

import numpy as np
import quantecon
import scipy.sparse
import scipy.sparse.linalg
from deeptime.markov import TransitionCountEstimator
from deeptime.markov.tools import analysis

Job = Callable[[], object]


def square(values: np.ndarray) -> np.ndarray:
    k = round(len(values) ** 0.5)
    return np.ascontiguousarray(values.reshape(k, k).T)


def bincount(x: np.ndarray) -> Job:
    x = x - 1
    k = int(x.max()) + 1
    return lambda: np.bincount(x[:-1] * k + x[1:], minlength=k * k)


def deeptime_count(x: np.ndarray) -> Job:
    return lambda: TransitionCountEstimator(1, "sliding").fit(x).fetch_model()


def quantecon_simulate(p: np.ndarray, size: np.ndarray) -> Job:
    chain = quantecon.MarkovChain(square(p))
    return lambda: chain.simulate_indices(int(size[1]) + 1, init=0, num_reps=int(size[0]))


def numpy_solve(p: np.ndarray) -> Job:
    a = np.eye(len(square(p))) - square(p).T
    a[-1] = 1
    return lambda: np.linalg.solve(a, np.eye(1, len(a), len(a) - 1)[0])


def quantecon_gth(p: np.ndarray) -> Job:
    matrix = square(p)
    return lambda: quantecon.gth_solve(matrix)


def deeptime_stationary(p: np.ndarray) -> Job:
    matrix = square(p)
    return lambda: analysis.stationary_distribution(matrix)


def splu(rows: np.ndarray, starts: np.ndarray, values: np.ndarray, b: np.ndarray) -> Job:
    a = scipy.sparse.csc_matrix((values, rows, starts))
    return lambda: scipy.sparse.linalg.splu(
        a, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    ).solve(b)


def main(name: str, *files: str) -> None:
    arrays = [np.fromfile(f, np.int32 if f.endswith(".i32") else np.float64) for f in files]
    job = globals()[name](*arrays)
    times: list[float] = []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 6):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
