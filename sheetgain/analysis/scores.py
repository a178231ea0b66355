"""Every quantity of a split, under the conventions in force. Attributes bear the quantities' names."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from sheetgain import measures
from sheetgain.measures import Array
from sheetgain.options import BASES, Options


@dataclass(frozen=True)
class Conventions:
    base: float = 2.0
    smoothing: float = 0.0
    scales: bool = True  # whether missing values scale a gain down
    by_gini: bool = False

    @classmethod
    def of(cls, options: Options) -> Self:
        return cls(BASES[options.base], options.smoothing or 0.0, options.missing == "scale", options.gini)

    def entropy(self, counts: Array) -> Array:
        return measures.entropy(counts, self.base, self.smoothing)

    def gini(self, counts: Array) -> Array:
        return measures.gini(counts, self.smoothing)


@dataclass(frozen=True, eq=False)
class Scores:
    table: Array  # branches × classes, or a stack of such tables
    missing: Array  # by class, the rows that are in no branch
    conventions: Conventions

    def __getitem__(self, places: Array | slice | int) -> Self:
        return replace(self, table=self.table[places])

    def of(self, quantity: str) -> float:
        return float(getattr(self, quantity))

    @cached_property
    def unknown(self) -> float:
        """The missing rows that count against the feature."""
        return float(self.missing.sum()) if self.conventions.scales else 0.0

    @cached_property
    def known_share(self) -> Array:
        known = self.table.sum((-2, -1))
        return measures.divide(known, known + self.unknown)

    @cached_property
    def conditional_entropy(self) -> Array:
        return measures.remainder(self.table, self.conventions.entropy)

    @cached_property
    def gain(self) -> Array:
        return np.asarray(self.known_share * measures.decrease(self.table, self.conventions.entropy))

    @cached_property
    def split_info(self) -> Array:
        return measures.split_info(self.table, self.conventions.base, self.unknown)

    @cached_property
    def gain_ratio(self) -> Array:
        return measures.gain_ratio(self.gain, self.split_info)

    @cached_property
    def gini_index(self) -> Array:
        return measures.remainder(self.table, self.conventions.gini)

    @cached_property
    def gini_decrease(self) -> Array:
        return np.asarray(self.known_share * measures.decrease(self.table, self.conventions.gini))

    @cached_property
    def chi_square(self) -> float:
        return measures.chi_square(self.table)

    @property
    def degrees_of_freedom(self) -> int:
        return measures.degrees_of_freedom(self.table)

    @property
    def p_value(self) -> float:
        return measures.p_value(self.chi_square, self.degrees_of_freedom)

    @property
    def improvement(self) -> Array:
        """The gain, or what stands for it under the Gini methods."""
        return self.gini_decrease if self.conventions.by_gini else self.gain

    @property
    def merit(self) -> Array:
        """What chooses among one feature's candidates. Higher is better."""
        return -self.gini_index if self.conventions.by_gini else self.gain
