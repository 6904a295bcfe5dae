"""Ways of damaging a sound file, for property tests."""

import io
import json
import zipfile

import numpy as np
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

ODD_VALUES = [None, True, -1, 0, 1, 2, 10**6, 0.5, float("nan"), "", "x", [], [0], ["x"], {}]
ODD_ARRAYS = [
    lambda array: array.ravel()[:-1],
    lambda array: array.ravel()[:0],
    lambda array: array[None],
    lambda array: array.ravel()[::-1].reshape(array.shape),
    lambda array: array.astype(float),
    lambda array: array.astype(bool),
    lambda array: np.zeros_like(array),
    lambda array: np.full(array.shape, -7),
    lambda array: np.full(array.shape, 10**9),
    lambda array: np.full(array.shape, np.nan),
]


def seeded(examples):
    return settings(
        max_examples=examples,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


@st.composite
def spliced(draw, sound, noise=None):
    """Some bytes replaced by others."""
    start = draw(st.integers(0, len(sound)))
    added = draw(st.binary(max_size=8) if noise is None else noise)
    return sound[:start] + added + sound[start + draw(st.integers(0, 8)) :]


@st.composite
def edited_archive(draw, sound):
    """One fact or array changed, in a zip whose checksums hold."""
    with zipfile.ZipFile(io.BytesIO(sound)) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries.pop("manifest.json"))
    random = draw(st.randoms(use_true_random=True))
    if random.random() < 0.3:
        name, stream = random.choice(list(entries)), io.BytesIO()
        np.save(stream, random.choice(ODD_ARRAYS)(np.load(io.BytesIO(entries[name]))))
        entries[name] = stream.getvalue()
    else:
        owner, key = random.choice(list(_places(manifest)))
        if random.random() < 0.15:
            del owner[key]
        else:
            owner[key] = random.choice(ODD_VALUES)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in {"manifest.json": json.dumps(manifest), **entries}.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _places(facts):
    """Each container with each of its keys; of a list, only the first two."""
    for key in facts if isinstance(facts, dict) else range(min(len(facts), 2)):
        yield facts, key
        if isinstance(facts[key], dict | list):
            yield from _places(facts[key])
