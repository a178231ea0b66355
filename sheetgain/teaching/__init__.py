"""Exercises, marking and templates, built from the workbook's blocks and the verdicts of `checking`."""
