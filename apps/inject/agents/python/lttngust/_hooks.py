"""Connects `logging` to the sites.

A handler on the root logger would not do: with one there, `basicConfig` does nothing and warnings
no longer reach standard error, and `dictConfig` removes it.
"""

import logging

from ._sites import Site, announce, emit, site_of

_time_formatter = logging.Formatter("%(asctime)s")


def _record(site: Site, record: logging.LogRecord) -> None:
    traceback = record.exc_text
    try:
        # As in LTTng, any traceback follows the time.
        time, message = _time_formatter.format(record), record.message
    except Exception as error:
        time = _time_formatter.formatTime(record)
        template = record.msg if isinstance(record.msg, str) else ""
        message = f"{template} (not formatted: {type(error).__name__})"
    # A formatter keeps the traceback's text in the record, where the program's own would reuse it.
    record.exc_text = traceback
    emit(site, (time, message, record.name, record.funcName, record.threadName),
         (record.lineno or 0, record.levelno, record.thread or 0))


def install() -> None:
    call_handlers = logging.Logger.callHandlers
    is_enabled_for = logging.Logger.isEnabledFor
    get_logger = logging.Manager.getLogger

    def record_and_call_handlers(self: logging.Logger, record: logging.LogRecord) -> None:
        # A record from `makeLogRecord` may have no level.
        if isinstance(record.levelno, int):
            site = site_of(record.name, record.levelno)
            if site:
                _record(site, record)
        call_handlers(self, record)

    def is_wanted(self: logging.Logger, level: int) -> bool:
        # Spares making the records that only the root's lowered level lets in, and nothing takes.
        return is_enabled_for(self, level) and (
            level >= logging.WARNING
            or bool(site_of(self.name, level))
            or self.hasHandlers()
            or self.getEffectiveLevel() != logging.NOTSET)

    def get_and_announce_logger(self: logging.Manager, name: str) -> logging.Logger:
        logger = get_logger(self, name)
        announce((name,))
        return logger

    setattr(logging.Logger, "callHandlers", record_and_call_handlers)
    setattr(logging.Logger, "isEnabledFor", is_wanted)
    setattr(logging.Manager, "getLogger", get_and_announce_logger)

    # As in LTTng, the rules decide unless the program sets a level.
    logging.root.setLevel(logging.NOTSET)
    existing = list(logging.root.manager.loggerDict.items())
    announce(["root"] + [name for name, held in existing if isinstance(held, logging.Logger)])
