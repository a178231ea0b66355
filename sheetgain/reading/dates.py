"""Dates and times, typed or stored, as the day numbers that a worksheet holds."""

import re
from datetime import date, datetime, time, timedelta

Moment = date | time | timedelta

_EPOCH = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
# Excel has no earlier dates, and counts a 29 February 1900 that never was.
EARLIEST = 61

_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october"]
_MONTHS += ["november", "december"]
_TIME = r"(?:[ T](?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d(?:\.\d+)?))?(?: ?(?P<half>[AP])M)?Z?)?"
_TIME_OF_DAY = re.compile(rf"(?<=[\d日]){_TIME.removesuffix('?')}\s*$", re.ASCII | re.IGNORECASE)
# Each way of typing a date, with the number format that shows it the same way.
_SHAPES = [
    (re.compile(pattern + _TIME, re.ASCII | re.IGNORECASE), shown)
    for pattern, shown in [
        (r"(?P<y>\d{4})(?P<sep>[-/.])(?P<m>\d\d?)(?P=sep)(?P<d>\d\d?)", "yyyy{0}mm{0}dd"),
        (r"(?P<y>\d{4})年(?P<m>\d\d?)月(?P<d>\d\d?)日", 'yyyy"年"m"月"d"日"'),
        (r"(?P<a>\d\d?)(?P<sep>[-/.])(?P<b>\d\d?)(?P=sep)(?P<y>\d{4})", "{1}{0}{2}{0}yyyy"),
        (r"(?P<a>\d\d?)(?P<sep>/)(?P<b>\d\d?)/(?P<y>\d\d)", "{1}{0}{2}{0}yy"),
        (r"(?P<d>\d\d?)[ -](?P<month>[a-z]{3,9})[ -](?P<y>\d{4}|\d\d)", "d mmm yyyy"),
        (r"(?P<month>[a-z]{3,9})\.? (?P<d>\d\d?),? (?P<y>\d{4})", "mmm d, yyyy"),
    ]
]


def parse_date(text: str, order: str = "dmy") -> tuple[datetime | timedelta, str] | None:
    """The date or time in narrowed text, with its number format. `order` matters only for dates like 01/02/2024."""
    if clock := re.fullmatch(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", text, re.ASCII):
        hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        return timedelta(hours=hours, minutes=minutes, seconds=seconds), "[h]:mm" + ":ss" * bool(clock[3])
    found = next(((match, shown) for shape, shown in _SHAPES if (match := shape.fullmatch(text))), None)
    if not found:
        return None
    part = found[0].groupdict()
    if "a" in part:
        part[order[0]], part[order[1]] = part["a"], part["b"]
    if "month" in part:
        part["m"] = next((str(i) for i, name in enumerate(_MONTHS, 1) if name.startswith(part["month"].lower())), "0")
    year = int(part["y"])
    if year < 100:
        year += 2000 if year < 30 else 1900  # as Excel does
    hour = int(part["H"] or 0)
    if part["half"]:
        hour = hour % 12 + 12 * (part["half"].upper() == "P")
    try:
        moment = datetime(year, int(part["m"]), int(part["d"]), hour, int(part["M"] or 0))
    except ValueError:
        return None
    shown = found[1].format("\\" + part.get("sep", ""), order[0] * 2, order[1] * 2)
    return moment + timedelta(seconds=float(part["S"] or 0)), shown + (" hh:mm:ss" if part["H"] else "")


def day_of(value: object) -> object:
    """A date, typed or stored, without its time. Anything else stays as it is."""
    if isinstance(value, str):
        return _TIME_OF_DAY.sub("", value)
    return value.date() if isinstance(value, datetime) else value


def serial(moment: Moment) -> float:
    """Days since the spreadsheets' epoch, to the millisecond that they keep."""
    if isinstance(moment, time):
        moment = datetime.combine(_EPOCH, moment)
    elif isinstance(moment, date) and not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    span = moment if isinstance(moment, timedelta) else moment.replace(tzinfo=None) - _EPOCH
    return round(span.total_seconds(), 3) / _DAY.total_seconds()


def from_serial(number: float) -> datetime:
    return _EPOCH + timedelta(seconds=round(number * _DAY.total_seconds(), 3))


def default_format(numbers: list[float]) -> str:
    if max(numbers) < EARLIEST:
        return "[h]:mm:ss"
    return "yyyy-mm-dd" if all(number.is_integer() for number in numbers) else "yyyy-mm-dd hh:mm:ss"


def show_date(number: float) -> str:
    moment = from_serial(number)
    return str(moment - _EPOCH) if number < EARLIEST else moment.isoformat(" ").removesuffix(" 00:00:00")
