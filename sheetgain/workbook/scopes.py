"""Sets of rows, in the form that COUNTIFS and SUMIFS can count."""

from typing import NamedTuple

from sheetgain.workbook.fields import Test


class Term(NamedTuple):
    """The rows that pass every test, each weighing what a column says, times some factors."""

    tests: tuple[Test, ...] = ()
    factors: tuple[str, ...] = ()
    weights: int | None = None


# Some rows of the table, as a sum of terms.
Scope = tuple[Term, ...]


def both(first: Scope, second: Scope, *, tighter: bool = False) -> Scope:
    """The rows in both. Along a tree's path each cut is `tighter` than any before on its side, which can then go."""
    terms = []
    for a in first:
        for b in second:
            bounds = {(test.column, test.bound) for test in b.tests if test.bound and tighter}
            tests = dict.fromkeys([*(test for test in a.tests if (test.column, test.bound) not in bounds), *b.tests])
            blank = {test.column for test in tests if test.criterion == '""'}
            if not any(test.bound and test.column in blank for test in tests):  # a blank passes no cut
                terms.append(Term(tuple(tests), a.factors + b.factors, a.weights))
    return tuple(terms)
