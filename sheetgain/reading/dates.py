"""Dates and times, typed or stored, as the day numbers that a worksheet holds."""

import re
import sys
from datetime import date, datetime, time, timedelta
from functools import lru_cache

Moment = date | time | timedelta

_EPOCH = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
# Excel has no earlier dates, and counts a 29 February 1900 that never was.
EARLIEST = 61

_MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september", "october"]
_MONTHS += ["november", "december"]
# What may follow a date. A time zone is passed over, since a worksheet has none.
_TIME = re.compile(
    r"(?<=[\d日])[ T](?P<H>\d\d?):(?P<M>[0-5]\d)(?::(?P<S>\d\d(?:\.\d+)?))?(?: ?(?P<half>[AP])M)?"
    r"(?:Z| ?UTC| ?[-+]\d\d(?::?\d\d)?)?\s*$",
    re.ASCII | re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
# Each way of typing a date, with the number format that shows it the same way.
_SHAPES = [
    (re.compile(pattern, re.ASCII | re.IGNORECASE), shown)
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
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (int(part or 0) for part in clock.groups())
        return timedelta(hours=hours, minutes=minutes, seconds=seconds), "[h]:mm" + ":ss" * bool(clock[3])
    timed = _TIME.search(text)
    day = _parse_day(text[: timed.start()] if timed else text, order)
    if not day or not timed:
        return day
    hour = int(timed["H"])
    if timed["half"]:
        hour = hour % 12 + 12 * (timed["half"].upper() == "P")
    since = timedelta(seconds=hour * 3600 + int(timed["M"]) * 60 + float(timed["S"] or 0))
    return (day[0] + since, sys.intern(day[1] + " hh:mm:ss")) if hour < 24 else None


@lru_cache(2**14)  # a column of very many moments has few days
def _parse_day(text: str, order: str) -> tuple[datetime, str] | None:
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
    try:
        day = datetime(year, int(part["m"]), int(part["d"]))
    except ValueError:
        return None
    return day, found[1].format("\\" + part.get("sep", ""), order[0] * 2, order[1] * 2)


def day_of(value: object) -> object:
    """A date, typed or stored, without its time. Anything else stays as it is."""
    if isinstance(value, str):
        return _TIME.sub("", value)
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
