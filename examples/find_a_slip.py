"""Find the first wrong step of a C4.5 calculation."""

from pathlib import Path

import sheetgain

here = Path(__file__).parent
checked = sheetgain.check(here / "golf_missing.xlsx", here / "golf_claims.csv", method="c45")
print(checked)
print([claim["verdict"] for claim in checked.claims])
