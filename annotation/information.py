"""What a distribution of classes says by itself."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def entropy(counts: NDArray[Any]) -> float:
    """In bits."""
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares @ np.log2(shares))) + 0.0


def difficulty(counts: NDArray[Any]) -> dict[str, float]:
    """The accuracy of always choosing the most frequent class, the entropy, and the perplexity."""
    bits = entropy(counts)
    return {"baseline": float(counts.max() / counts.sum()), "entropy": bits, "perplexity": 2**bits}
