"""Action spaces whose `sample()` is legal. Code that knows nothing of masks, like the checkers, relies on that.

A copy or a pickle follows no game, so it is Gymnasium's plain space, and a saved model loads without this package.
"""

from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from cardcoop_env.compiler.records import Array

if TYPE_CHECKING:
    Discrete = spaces.Discrete[np.int64]
else:  # it takes a type only since Gymnasium 1.2.2
    Discrete = spaces.Discrete

WAITING_ACTION = 0


def never_empty(masks: Array) -> Array:
    """The masks as booleans, with action 0 allowed wherever there is no move to make.

    A masked softmax or maximum needs one action. A fixed one adds no policy gradient, and reveals nothing.
    """
    allowed = masks.astype(bool)
    allowed[..., WAITING_ACTION] |= ~allowed.any(axis=-1)
    return allowed


class LegalDiscrete(Discrete):
    """A `Discrete` space that samples within `mask`, which its environment keeps up to date."""

    def __init__(self, n: int, seed: np.random.Generator | None = None) -> None:
        super().__init__(n, seed)
        self.mask: Array = np.ones(n, np.int8)
        self._sampled: np.int64 | None = None
        self._quantile = 0.0

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is not None or probability is not None:
            return super().sample(mask, probability)
        self._quantile = self.np_random.random()
        self._sampled = self._at_quantile()
        return self._sampled

    def _at_quantile(self) -> np.int64:
        legal = np.flatnonzero(self.mask)
        return np.int64(legal[int(self._quantile * len(legal))] if len(legal) else 0)

    def resolve(self, action: Any) -> Any:
        """Replaces an action that was sampled before a reset, if it is illegal in the new game.

        Gymnasium's checker samples first and resets afterwards. Only the very object that `sample()` returned is
        replaced.
        """
        stale = self._sampled is not None and action is self._sampled and not self.mask[action]
        return self._at_quantile() if stale else action

    def __reduce__(self) -> tuple[Any, ...]:
        return spaces.Discrete, (int(self.n), self._np_random)


class LegalMultiDiscrete(spaces.MultiDiscrete):
    """`LegalDiscrete` for a vector environment."""

    def __init__(self, nvec: Array, seed: np.random.Generator | None = None) -> None:
        super().__init__(nvec, seed=seed)
        self.masks: Array | None = None

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        if mask is None and probability is None and self.masks is not None:
            mask = tuple(self.masks)
        return super().sample(mask, probability)

    def __reduce__(self) -> tuple[Any, ...]:
        return spaces.MultiDiscrete, (self.nvec, np.int64, self._np_random)
