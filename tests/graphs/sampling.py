"""Synthetic coded data for the tests of scores and search."""

import re

import numpy as np

from credal_engine.models.graphs.coded import CodedData
from credal_engine.models.graphs.dag import Dag


def coded(**columns):
    codes = np.array(list(columns.values()), dtype=np.int32)
    return CodedData(tuple(columns), tuple(int(row.max()) + 1 for row in codes), codes)


def linked(seed, variables=6, rows=600, levels=3, gaps=0.0):
    """Each variable is a noisy sum of up to two earlier ones."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(levels, size=(variables, rows), dtype=np.int32)
    for child in range(1, variables):
        parents = rng.choice(child, min(child, rng.integers(1, 3)), replace=False)
        copied = rng.random(rows) < 0.7
        codes[child, copied] = codes[parents].sum(axis=0)[copied] // len(parents)
    codes[rng.random(codes.shape) < gaps] = -1
    return CodedData(tuple(f"x{n}" for n in range(variables)), (levels,) * variables, codes)


def sample_bif(text, rows, seed):
    """The graph of a BIF text and rows drawn from it, read without the product's parser."""
    rng = np.random.default_rng(seed)
    found = re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \}", text)
    levels = {name: listed.split(", ") for name, listed in found}
    blocks = re.findall(r"probability \( (\S+)(?: \| (.*?))? \) \{(.*?)\}", text, re.DOTALL)
    families = {child: (given.split(", ") if given else [], body) for child, given, body in blocks}
    dag = Dag([(p, child) for child, (parents, _) in families.items() for p in parents], levels)
    codes = {}
    for node in dag.order():
        parents, body = families[node]
        table = np.zeros([len(levels[name]) for name in (*parents, node)])
        for given, numbers in re.findall(r"(?:table|\((.*?)\)) (.*?);", body):
            place = [levels[p].index(v) for p, v in zip(parents, given.split(", "), strict=False)]
            table[tuple(place)] = [float(number) for number in numbers.split(",")]
        bounds = table[tuple(codes[parent] for parent in parents)].cumsum(axis=-1)[..., :-1]
        codes[node] = (rng.random((rows, 1)) > bounds).sum(axis=1)
    sizes = tuple(len(levels[node]) for node in codes)
    return dag, CodedData(tuple(codes), sizes, np.array(list(codes.values()), dtype=np.int32))
