"""A response surface: its factors, its true costs, and the noise of a launch."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Configuration = tuple[int, ...]


@dataclass(frozen=True)
class Factor:
    name: str
    labels: list[str]  # Numbers stand in rising order.
    baseline: int = 0
    needs: dict[int, list[int]] = field(default_factory=dict)  # Earlier factors' levels.

    @property
    def is_ordered(self) -> bool:
        return all(label.isdigit() for label in self.labels)

    def is_idle(self, earlier: list[int]) -> bool:
        return any(earlier[factor] not in levels for factor, levels in self.needs.items())


@dataclass(frozen=True)
class Surface:
    factors: list[Factor]
    costs: NDArray[np.float64]  # With an axis for each factor. A failure is infinite.
    launch: Callable[[Configuration, random.Random], float]

    @property
    def baseline(self) -> Configuration:
        return tuple(factor.baseline for factor in self.factors)

    def choose(self, level_of: Callable[[Factor], int]) -> Configuration:
        levels: list[int] = []
        for factor in self.factors:
            levels.append(factor.baseline if factor.is_idle(levels) else level_of(factor))
        return tuple(levels)

    def distinct_costs(self) -> NDArray[np.float64]:
        """Without the configurations that differ only in an idle factor."""
        levels = np.indices(self.costs.shape, sparse=True)
        distinct = np.ones(self.costs.shape, dtype=bool)
        for index, factor in enumerate(self.factors):
            for needed, allowed in factor.needs.items():
                distinct &= np.isin(levels[needed], allowed) | (levels[index] == factor.baseline)
        return self.costs[distinct]
