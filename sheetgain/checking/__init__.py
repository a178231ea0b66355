"""Claimed figures and returned workbooks in, verdicts out."""
