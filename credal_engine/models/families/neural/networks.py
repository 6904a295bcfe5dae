"""Many networks of one shape, and their predictions. This needs NumPy alone."""

from dataclasses import dataclass

import numpy as np

from credal_engine.core.arrays import Array, Floats

_BLOCK_CELLS = 2**19


@dataclass(frozen=True, eq=False)
class Networks:
    """Row 0 of each layer holds its biases."""

    hidden: Array
    """Networks × (1 + inputs) × units."""
    output: Array
    """Networks × (1 + units) × classes."""

    def __post_init__(self) -> None:
        count, _, units = self.hidden.shape
        if self.output.shape[:-1] != (count, 1 + units) or 0 in (count, units):
            raise ValueError("its layers do not fit together")
        if not (np.isfinite(self.hidden).all() and np.isfinite(self.output).all()):
            raise ValueError("a weight is not a number")

    def __len__(self) -> int:
        return len(self.hidden)

    @property
    def input_count(self) -> int:
        return int(self.hidden.shape[1]) - 1

    @property
    def unit_count(self) -> int:
        return int(self.hidden.shape[2])

    @property
    def class_count(self) -> int:
        return int(self.output.shape[2])

    def distributions(self, inputs: Floats) -> Floats:
        """Rows × networks × classes."""
        result = np.empty((len(inputs), len(self), self.class_count))
        widest = max(self.unit_count, self.class_count)
        step = max(_BLOCK_CELLS // (max(len(inputs), self.input_count, 1) * widest), 1)
        for start in range(0, len(self), step):
            block = slice(start, start + step)
            scores = _layer(self.output[block], np.tanh(_layer(self.hidden[block], inputs.T)))
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            result[:, block] = (odds / odds.sum(axis=1, keepdims=True)).transpose(2, 0, 1)
        return result


def _layer(weights: Array, signals: Floats) -> Floats:
    """Rows come last, so that NumPy's inner loops are long."""
    columns = weights.astype(np.float64).transpose(0, 2, 1)
    sums: Floats = columns[..., 1:] @ signals + columns[..., :1]
    return sums
