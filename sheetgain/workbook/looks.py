"""How cells look. Inputs are blue, formulas black and Python's values purple; no verdict rests on colour alone."""

from typing import Any

INK, ACCENT, RULE, MUTED = "#1F3864", "#2F5597", "#C9D1DE", "#595959"
RIGHT, WRONG, CLOSE, EDITED = "✓", "✗", "≈", "≠"
DECIMALS, PERCENT = "0.0000", "0.0%"

_GRID = {"border": 1, "border_color": RULE}
_CENTRED = {"align": "center"}

LOOKS: dict[str, dict[str, Any]] = {
    # Text that runs on across empty columns
    "title": {"bold": True, "font_size": 16, "font_color": INK},
    "chapter": {"bold": True, "font_size": 14, "font_color": INK},
    "heading": {"bold": True, "font_size": 12, "font_color": ACCENT},
    "note": {"font_color": MUTED},
    "text": {},
    "written": {"font_color": MUTED, "indent": 1},
    "step": {"bottom": 1, "top": 1, "border_color": RULE},
    "link": {"font_color": "#0563C1", "underline": 1},
    # Text that stays in its cell
    "header": {**_GRID, **_CENTRED, "bold": True, "font_color": "white", "bg_color": ACCENT, "text_wrap": True},
    "label": {**_GRID, "align": "left", "text_wrap": True},
    "name": {"font_color": MUTED, "align": "left", "text_wrap": True},
    "prose": {"align": "left", "text_wrap": True},
    "cell": {**_GRID, **_CENTRED},
    "verdict": {**_GRID, **_CENTRED},
    "python": {**_GRID, **_CENTRED, "italic": True, "font_color": "#7030A0", "bg_color": "#F6F1FA"},
    "input": {**_GRID, **_CENTRED, "font_color": "#0000FF", "bg_color": "#FFF9E5"},
    "data": {"font_color": "#0000FF", **_CENTRED},
    "helper": {"font_color": MUTED, **_CENTRED},
    "small": {"font_size": 8, "font_color": "#A6A6A6", "align": "fill"},
    # Added to any of those
    "bold": {"bold": True},
    "large": {"bold": True, "font_size": 14},
    "left": {"align": "left"},
    "right": {"align": "right"},
    "total": {"bg_color": "#F2F4F8"},
    "result": {"bold": True, "bg_color": "#DDE7F5"},
    # An exercise leaves out what is marked so, and may fill in what is marked as counted.
    "aside": {},
    "counted": {},
    # The drawing of a tree
    "node": {**_CENTRED, "text_wrap": True, "bg_color": "#DDE7F5", "left": 2, "right": 2, "border_color": ACCENT},
    "leaf": {"bg_color": "#E4F2DC", "border_color": "#548235"},
    "edge": {**_CENTRED, "text_wrap": True, "valign": "bottom", "font_color": INK},
    "underlined": {"font_color": "#0563C1", "underline": 1, "font_size": 9},
    "top": {"top": 2},
    "bottom": {"bottom": 2},
    "across": {"bottom": 2, "bottom_color": MUTED},
    "down": {"left": 2, "left_color": MUTED},
}
RUNS_ON = {"title", "chapter", "heading", "note", "text", "written", "step", "link"}

GOOD = {"font_color": "#1E6B34", "bg_color": "#DFF2E1"}
DOUBTFUL = {"font_color": "#7F6000", "bg_color": "#FFF2CC"}
BAD = {"font_color": "#9C0006", "bg_color": "#FFD9DC"}


def properties(look: str, number: str) -> dict[str, Any]:
    merged: dict[str, Any] = {"valign": "vcenter", "num_format": number or "General"}
    for name in look.split():
        merged |= LOOKS[name]
    return merged
