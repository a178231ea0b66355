"""A `Book` as an xlsx file, through XlsxWriter."""

import io
from functools import cache
from typing import Any

import xlsxwriter

from sheetgain.wording import catalogue, say
from sheetgain.workbook import looks, packing
from sheetgain.workbook.fitting import LINE, column_widths, row_heights
from sheetgain.workbook.grid import Book, Chart, Formula, Sheet, Span, quoted

_STATUS_LOOKS = {"pass": looks.GOOD, "edited": looks.DOUBTFUL, "rebuild": looks.DOUBTFUL, "failed": looks.BAD}
_VERDICT_LOOKS = {
    looks.RIGHT: looks.GOOD,
    looks.WRONG: looks.BAD,
    looks.CLOSE: looks.DOUBTFUL,
    looks.EDITED: looks.DOUBTFUL,
}


def write(book: Book) -> packing.Unsealed:
    """The file with no formula calculated yet. Sheets stand in the order of their names in the catalogue."""
    stream = io.BytesIO()
    workbook = xlsxwriter.Workbook(stream, {"in_memory": True})
    workbook.set_custom_property(packing.SEAL, packing.UNSEALED)
    workbook.set_size(2000, 1200)
    style = cache(lambda look, number: workbook.add_format(looks.properties(look, number)))
    order = list(catalogue("en"))
    sheets = [book.sheets[key] for key in sorted(book.sheets, key=lambda key: order.index(f"sheet.{key}"))]
    for sheet in sheets:
        worksheet = workbook.add_worksheet(sheet.name)
        _write_cells(worksheet, sheet, style)
        _arrange(worksheet, sheet, style)
        for cells, kind in sheet.highlights:
            for rule in _highlights(workbook, cells, kind):
                worksheet.conditional_format(*_corners(cells), rule)
        for cells, rule in sheet.validations:
            _check(worksheet.data_validation(*_corners(cells), dict(rule)))
        for chart in sheet.charts:
            position = {"x_offset": 6, "y_offset": 4, "object_position": 2, "description": chart.title}
            worksheet.insert_chart(chart.at.row, chart.at.col, _chart(workbook, chart), position)
    for name, cell in book.names.items():
        _check(workbook.define_name(name, f"={cell:$}"))
    workbook.close()
    return packing.with_rows(stream, sheets)


def _check(code: int | None) -> None:
    if code:  # XlsxWriter reports most failures by return code alone
        raise RuntimeError(f"XlsxWriter refused a value with code {code}")


def _write_cells(worksheet: Any, sheet: Sheet, style: Any) -> None:
    for (row, col), (value, look, number, _) in sheet.entries.items():
        cell_style = style(look, number)
        if sheet.merges.get((row, col), col) > col:
            _check(worksheet.merge_range(row, col, row, sheet.merges[row, col], "", cell_style))
        if (row, col) in sheet.links:
            _check(worksheet.write_url(row, col, f"internal:{sheet.links[row, col]}", cell_style, value))
        elif isinstance(value, Formula):
            _check(worksheet.write_formula(row, col, value, cell_style, ""))
        elif value is None or value == "":
            worksheet.write_blank(row, col, None, cell_style)
        elif isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
            # XlsxWriter would take such a string for its own rich-text markup.
            _check(worksheet.write_rich_string(row, col, value[:1], value[1:2], value[2:], cell_style))
        elif isinstance(value, str):
            _check(worksheet.write_string(row, col, value, cell_style))
        elif isinstance(value, bool):
            _check(worksheet.write_boolean(row, col, value, cell_style))
        else:
            _check(worksheet.write_number(row, col, value, cell_style))


def _arrange(worksheet: Any, sheet: Sheet, style: Any) -> None:
    widths = column_widths(sheet)
    heights = row_heights(sheet, widths)
    for col, width in enumerate(widths):
        column = sheet.bulk[col] if col < len(sheet.bulk) else None
        worksheet.set_column(col, col, width, column and style(column.look, column.number))
    for row, height in heights.items():
        worksheet.set_row(row, height)
    if any(sheet.frozen):
        worksheet.freeze_panes(*sheet.frozen)
    worksheet.hide_gridlines(1 if sheet.bulk else 2)
    worksheet.ignore_errors(dict.fromkeys(("number_stored_as_text", "formula_range"), "A1:XFD1048576"))

    # A4, one page wide, with pages breaking between blocks where that is possible.
    page_width = max(sum(widths) * 5.6, *(sum(widths[: c.at.col]) * 5.6 + 420 for c in sheet.charts), 1)  # points
    wide = page_width > 700
    worksheet.set_paper(9)
    worksheet.set_margins(0.4, 0.4, 0.5, 0.7)
    worksheet.set_footer("&L&A&R&P / &N", {"margin": 0.25})
    worksheet.fit_to_pages(1, 0)
    if wide:
        worksheet.set_landscape()
    if sheet.bulk:
        worksheet.repeat_rows(0)
    if sheet.printed_rows:
        worksheet.print_area(0, 0, sheet.printed_rows - 1, len(widths) - 1)
    room = 0.94 * (max(page_width, 780) * 515 / 780 if wide else max(page_width, 535) * 760 / 535)
    breaks, used = [], 0.0
    for start, end in zip([0, *sheet.sections], [*sheet.sections, sheet.row], strict=True):
        height = sum(heights.get(row, LINE) for row in range(start, end))
        if used + height > room and used > room / 4 and height < room:
            breaks.append(start)
            used = 0.0
        used = (used + height) % room
    worksheet.set_h_pagebreaks(breaks)


def _corners(cells: Span) -> tuple[int, int, int, int]:
    return cells.first.row, cells.first.col, cells.last.row, cells.last.col


def _highlights(workbook: Any, cells: Span, kind: str) -> list[dict[str, Any]]:
    first = cells.first.local()
    if kind == "heat":
        ends = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
        return [{"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": "#F4A261", **ends}]
    if kind == "status":
        tests = {f"{first}={quoted(say(f'status.{state}'))}": look for state, look in _STATUS_LOOKS.items()}
    else:
        tests = {f'LEFT({first},1)="{mark}"': look for mark, look in _VERDICT_LOOKS.items()}
    return [{"type": "formula", "criteria": f"={t}", "format": workbook.add_format(look)} for t, look in tests.items()]


def _chart(workbook: Any, chart: Chart) -> Any:
    kinds = {"scatter": ("scatter", "straight_with_markers"), "curve": ("scatter", "smooth")}
    kind, subtype = kinds.get(chart.kind, (chart.kind, None))
    drawing = workbook.add_chart({"type": kind, "subtype": subtype} if subtype else {"type": kind})
    alone = len(chart.series) == 1
    for series in chart.series:
        drawn: dict[str, Any] = {"line": {"width": 1.75, **({"color": looks.ACCENT} if alone else {})}}
        if chart.kind == "bar":
            labels = {"value": True, "num_format": "0.000"}
            drawn = {"fill": {"color": looks.ACCENT}, "gap": 50, "data_labels": labels}
        elif chart.kind != "curve":
            colour = {"fill": {"color": looks.ACCENT}, "border": {"color": looks.ACCENT}} if alone else {}
            drawn["marker"] = {"type": "circle", "size": 4, **colour}
        if series.name:  # by reference: XlsxWriter would read some texts as formulas
            drawn |= {"name": f"={series.name:$}", "name_data": [series.shown_name]}
        ranges = {"categories": f"={series.categories:$}", "values": f"={series.values:$}"}
        stored = {"categories_data": list(series.shown_categories), "values_data": list(series.shown_values)}
        drawing.add_series(ranges | stored | drawn)
    faint = {"visible": True, "line": {"color": "#E3E7EE"}}
    across = {"name": chart.axis or None, "name_font": {"bold": False}, "num_format": chart.number or "General"}
    if chart.kind == "bar":
        drawing.set_y_axis({"reverse": True, "interval_unit": 1})
        drawing.set_x_axis({"visible": False, "min": 0, "major_gridlines": {"visible": False}})
    else:
        drawing.set_x_axis(across | ({"max": 1} if chart.kind == "curve" else {}))
        drawing.set_y_axis({"major_gridlines": faint, "num_format": "0.00", "min": 0})
    drawing.set_title({"name": chart.title, "name_font": {"size": 11, "color": looks.INK}})
    drawing.set_legend({"none": alone})
    drawing.set_chartarea({"border": {"color": looks.RULE}})
    drawing.set_size({"width": 720 if chart.kind == "line" else 460, "height": chart.rows * 20 - 8})
    return drawing
