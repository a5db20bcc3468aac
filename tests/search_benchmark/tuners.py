"""The searches that are compared. Each starts at the baseline, and sees only noisy costs."""

import math
import random
import subprocess
from typing import Protocol

import optuna

from surface import Configuration, Factor, Surface

optuna.logging.set_verbosity(optuna.logging.ERROR)


class Tuner(Protocol):
    def ask(self, launches_left: int) -> Configuration | None: ...

    def tell(self, configuration: Configuration, cost: float) -> Configuration:
        """Returns what the tuner now takes for the best."""


class RandomSearch:
    def __init__(self, surface: Surface, seed: int) -> None:
        self.surface = surface
        self.random = random.Random(seed)
        self.best: tuple[float, Configuration] | None = None

    def ask(self, launches_left: int) -> Configuration | None:
        if self.best is None:
            return self.surface.baseline
        return self.surface.choose(lambda factor: self.random.randrange(len(factor.labels)))

    def tell(self, configuration: Configuration, cost: float) -> Configuration:
        self.best = min(self.best or (cost, configuration), (cost, configuration))
        return self.best[1]


class Tpe(RandomSearch):
    """Optuna's defaults. It knows the order of numbers, and which factors are idle."""

    def __init__(self, surface: Surface, seed: int) -> None:
        super().__init__(surface, seed)
        self.study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
        self.study.enqueue_trial({factor.name: factor.baseline for factor in surface.factors})

    def suggest(self, factor: Factor) -> int:
        if factor.is_ordered:
            return self.trial.suggest_int(factor.name, 0, len(factor.labels) - 1)
        return self.trial.suggest_categorical(factor.name, range(len(factor.labels)))

    def ask(self, launches_left: int) -> Configuration | None:
        self.trial = self.study.ask()
        return self.surface.choose(self.suggest)

    def tell(self, configuration: Configuration, cost: float) -> Configuration:
        # A trial marked as failed would be forgotten, and tried again.
        self.study.tell(self.trial, math.log(cost))
        return super().tell(configuration, cost)


class Shmemtune:
    """The product's search, through search_server.cpp, where a factor's first level is 0."""

    def __init__(self, surface: Surface, seed: int, server: str) -> None:
        self.orders = [
            sorted(range(len(factor.labels)), key=lambda level: level != factor.baseline)
            for factor in surface.factors
        ]
        self.server = subprocess.Popen(
            [server, str(seed)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        for factor, order in zip(surface.factors, self.orders, strict=True):
            self.say("factor", *(factor.labels[level] for level in order))
            for needed, levels in factor.needs.items():
                self.say("needs", needed, *map(self.orders[needed].index, levels))

    def __del__(self) -> None:
        self.server.communicate()

    def say(self, *words: object) -> Configuration:
        assert self.server.stdin and self.server.stdout
        print(*words, file=self.server.stdin, flush=True)
        answer = self.server.stdout.readline()
        if not answer:
            raise RuntimeError("the search server has ended")
        return tuple(self.orders[i][int(level)] for i, level in enumerate(answer.split()))

    def ask(self, launches_left: int) -> Configuration | None:
        return self.say("next", launches_left) or None

    def tell(self, configuration: Configuration, cost: float) -> Configuration:
        levels = (order.index(one) for order, one in zip(self.orders, configuration, strict=True))
        return self.say("tell", cost if math.isfinite(cost) else 0, *levels)
