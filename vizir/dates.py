"""Dates are kept as the clock showed them, since a camera records no time zone."""

import datetime as dt

_EPOCH = dt.datetime(1970, 1, 1)


def seconds_from(moment: dt.datetime) -> int:
    return (moment.replace(tzinfo=None) - _EPOCH) // dt.timedelta(seconds=1)


def moment_from(seconds: int) -> dt.datetime:
    return _EPOCH + dt.timedelta(0, seconds)
