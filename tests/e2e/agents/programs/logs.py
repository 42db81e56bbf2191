"""Written for LTTng's agent. Runs the functions that its arguments name."""

import logging
import os
import sys

import lttngust  # noqa: F401


def levels() -> None:
    for name in ("db", "db.pool", "web"):
        for level in (logging.DEBUG, 25, logging.WARNING, logging.ERROR):
            logging.getLogger(name).log(level, "%s %d", name, level)


def sample() -> None:
    logging.getLogger("db").info("caf\xe9 %d", 3)
    logging.getLogger().error({"a": 1})


def awkward() -> None:
    logging.raiseExceptions = False
    logging.getLogger("db").info("a\0b \udc80")
    logging.getLogger("db").info("%d", "text")
    logging.getLogger("n" * 2000).info("long name")
    if os.fork() == 0:
        logging.getLogger("child").info("forked")
        os._exit(0)
    os.wait()


def configure() -> None:
    logging.basicConfig(stream=sys.stdout, format="%(message)s", level=logging.INFO)


def fail() -> None:
    class Terse(logging.Formatter):
        def formatException(self, ei: object) -> str:
            return "no traceback"

    logging.root.handlers[0].setFormatter(Terse())
    logging.getLogger("web").error("failed", exc_info=KeyError("secret"))


def crowd() -> None:
    for number in range(300):
        logging.Logger(f"crowd.{number}").info("%d", number)


def serve() -> None:
    logging.getLogger("quiet")
    for line in sys.stdin:
        logger = logging.getLogger("db")
        logger.info(line.strip())
        print("enabled" if logger.isEnabledFor(logging.INFO) else "disabled", flush=True)


for function in sys.argv[1:]:
    globals()[function]()
