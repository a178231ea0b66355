"""Nodes in, a workbook out. Nothing here knows how a split is chosen."""
