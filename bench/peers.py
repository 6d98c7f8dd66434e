"""Prints the best time in seconds of a Python expression on the arrays in a folder."""

import importlib
import sys
import time
from pathlib import Path

import numpy as np
import scipy.sparse

# Each is imported only if the expression names it, since some take seconds to load.
MODULES = {
    "analysis": "deeptime.markov.tools.analysis",
    "csgraph": "scipy.sparse.csgraph",
    "linalg": "scipy.sparse.linalg",
    "np": "numpy",
    "quantecon": "quantecon",
    "sparse": "scipy.sparse",
}


def read_arrays(folder: Path) -> dict[str, object]:
    raw = {
        file.stem: np.fromfile(file, np.int32 if file.suffix == ".i32" else np.float64)
        for file in folder.iterdir()
    }
    arrays: dict[str, object] = {}
    for stem, values in raw.items():
        name, _, part = stem.partition(".")
        if part == "square":
            side = round(len(values) ** 0.5)
            arrays[name] = np.ascontiguousarray(values.reshape(side, side).T)
        elif part == "data":
            parts = (values, raw[f"{name}.indices"], raw[f"{name}.indptr"])
            arrays[name] = scipy.sparse.csc_matrix(parts, shape=(len(parts[2]) - 1,) * 2)
        elif not part:
            arrays[name] = values
    return arrays


def main(expression: str, folder: str) -> None:
    """Statements before the last semicolon are set-up, and are not timed."""
    names = read_arrays(Path(folder))
    for name, module in MODULES.items():
        if f"{name}." in expression:
            names[name] = importlib.import_module(module)
    setup, _, timed = expression.rpartition(";")
    exec(setup, names)
    code = compile(timed.strip(), "<peer>", "eval")
    times: list[float] = []
    while len(times) < 2 or (len(times) < 7 and sum(times) < 3):
        started = time.perf_counter()
        eval(code, names)
        times.append(time.perf_counter() - started)
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
