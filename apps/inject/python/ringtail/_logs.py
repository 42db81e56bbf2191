"""Makes each record of `logging` an event, with the items of its `extra` as fields.

A handler on the root logger would not do: with one there, `basicConfig` does nothing and warnings
no longer reach standard error, and `dictConfig` removes it.
"""

import bisect
import logging
from typing import Dict, Set, Tuple

from . import _native

_THEIR_LEVELS = (logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL)
_OUR_LEVELS = (_native.DEBUG, _native.INFO, _native.WARNING, _native.ERR, _native.CRIT)

# Formatters add the last two.
_NOT_EXTRA = {*vars(logging.LogRecord("", 0, "", 0, "", (), None)), "message", "asctime"}

# Keys may come from data, and must not use up the event types that the process may define.
_MOST_SHAPES = 256
_shapes: Set[Tuple[object, ...]] = set()

_formatter = logging.Formatter()


class _Message:
    """Formats a record only if its event is recorded."""

    def __init__(self, record: logging.LogRecord) -> None:
        self.record = record

    def __str__(self) -> str:
        record = self.record
        try:
            message = record.getMessage()
        except Exception as error:
            return f"{record.msg} (not formatted: {type(error).__name__})"
        if record.exc_info:
            return f"{message}\n{_formatter.formatException(record.exc_info)}"
        return message


def _can_be_fields(extra: Dict[str, object], beside: Dict[str, object], level: int) -> bool:
    shape = (level, *extra, *map(type, extra.values()))
    if shape in _shapes:
        return True
    if len(_shapes) >= _MOST_SHAPES or len(extra) + len(beside) > _native.MAX_FIELDS:
        return False
    if not all(isinstance(key, str) and key not in beside and 0 < len(ascii(key)) - 2 <= 255
               for key in extra):
        return False
    _shapes.add(shape)
    return True


def _record(record: logging.LogRecord) -> None:
    # A record from `makeLogRecord` may have no level.
    level = _OUR_LEVELS[bisect.bisect(_THEIR_LEVELS, record.levelno or 0)]
    fields: Dict[str, object] = {"msg": _Message(record), "logger_name": record.name,
                                 "funcName": record.funcName, "lineno": record.lineno}
    extra = {key: value for key, value in vars(record).items() if key not in _NOT_EXTRA}
    if extra:
        fields.update(extra if _can_be_fields(extra, fields, level) else {"extra": extra})
    _native.event("python:log", level, **fields)


def install() -> None:
    call_handlers = logging.Logger.callHandlers

    def record_and_call_handlers(self: logging.Logger, record: logging.LogRecord) -> None:
        _record(record)
        call_handlers(self, record)

    setattr(logging.Logger, "callHandlers", record_and_call_handlers)
