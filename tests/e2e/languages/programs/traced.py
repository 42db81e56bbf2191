"""Runs the functions that its arguments name."""

import asyncio
import concurrent.futures
import enum
import gc
import inspect
import logging
import os
import sys
import threading
import warnings
import weakref

import ringtail


class Shown:
    calls = 0

    def __str__(self):
        Shown.calls += 1
        return "shown"


class Unprintable:
    def __str__(self):
        raise KeyError


def run(coroutine):
    loop = asyncio.new_event_loop()
    loop.run_until_complete(coroutine)
    loop.run_until_complete(loop.shutdown_asyncgens())
    loop.close()


def values():
    for value in (-5, 2**64 - 1, 2**64, True, 0.5, b"a", bytearray(), "caf\xe9", "a\0b \udc80",
                  None, [1], enum.IntEnum("Size", "small").small, Unprintable()):
        ringtail.event("py:value", name=value)


def lazy():
    ringtail.event("py:mild", ringtail.INFO, value=Shown())
    with ringtail.span("py:span", value=Shown()):
        logging.Logger("quiet").info("%s", Shown(), extra={"value": Shown()})
    for n in range(3):
        ringtail.event("py:severe", ringtail.ERR, n=n)
    print(Shown.calls)


def requests():
    id = ringtail.id_new()
    assert id >> 60 == 0xB and ringtail.id_from_traceparent(ringtail.id_to_traceparent(id)) == id
    assert not any(map(ringtail.id_from_traceparent, (None, "00-\udc80", b"nonsense")))
    ringtail.begin("py:job", 42, city="Oslo")

    def work():
        with ringtail.work_for(42):
            ringtail.counter("py:open", 1)
            ringtail.counter("py:load", 0.5)

    with concurrent.futures.ThreadPoolExecutor() as pool:
        pool.submit(work).result()
    if os.fork() == 0:
        ringtail.end("py:job", 42, late=True)
        os._exit(0)
    os.wait()


def tasks():
    """Three of each begin in the order 0, 1, 2, and end in the order 1, 0, 2."""
    @ringtail.traced("py:call", fields=["n"])
    async def task(n, turns):
        with ringtail.span("py:block", n=n):
            for _ in range(turns):
                await asyncio.sleep(0)
        return n

    async def main():
        started = [asyncio.ensure_future(task(n, turns)) for n, turns in enumerate((4, 2, 6))]
        assert await asyncio.gather(*started) == [0, 1, 2]

    assert inspect.iscoroutinefunction(task) and task.__name__ == "task"
    run(main())


def work_in_turns():
    async def steps(id):
        ringtail.event("py:step", n=id)
        try:
            await asyncio.sleep(0 if id == 1 else 100)
        finally:
            ringtail.event("py:step", n=id)
        return id

    async def main():
        first, second = (asyncio.ensure_future(ringtail.working_for(id, steps(id)))
                         for id in (1, 2))
        assert await first == 1
        second.cancel()
        await asyncio.wait([second])
        assert second.cancelled()

    run(main())


def threads():
    barrier = threading.Barrier(4)

    @ringtail.span("py:shared", n=1)
    def work():
        barrier.wait()
        for n in range(500):
            ringtail.event(f"py:kind{n % 10}", n=n)

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for future in [pool.submit(work) for _ in range(4)]:
            future.result()


class Shop:
    @ringtail.traced
    @staticmethod
    def fail():
        raise KeyError

    @ringtail.traced(fields=["first", "step"])
    def count(self, first, *, step=2):
        ringtail.event("py:sent", n=(yield first))
        return first + step

    @ringtail.traced("py:stream")
    async def stream(self):
        try:
            ringtail.event("py:sent", n=(yield 1))
            yield 2
        except KeyError:
            yield 3
        finally:
            await asyncio.sleep(0)
            ringtail.event("py:closed")


def decorators():
    try:
        Shop().fail()
    except KeyError:
        ringtail.event("py:raised")
    counting = Shop().count(5)
    ringtail.event("py:made")
    assert next(counting) == 5
    try:
        counting.send(6)
    except StopIteration as finished:
        print(finished.value)
    stream = Shop().stream()

    async def leave_unfinished():
        print(await stream.asend(None), await stream.asend(7), await stream.athrow(KeyError()))

    run(leave_unfinished())


def logs():
    logging.basicConfig(stream=sys.stdout, format="%(message)s", level=logging.INFO)
    log = logging.getLogger("db")
    log.debug("below the level")
    log.info("took %d", 3, extra={"rows": 7, "table": "a"})
    log.error("failed", extra={"logger_name": 1})
    log.critical("wide", extra={f"k{n}": n for n in range(29)})
    logging.raiseExceptions = False
    log.warning("%d", "text")
    log.handle(logging.makeLogRecord({"name": "db", "msg": "made", "levelno": 1}))


def many_keys():
    log = logging.Logger("db")
    log.addHandler(logging.NullHandler())
    for n in range(3000):
        log.info("", extra={f"key{n}": n})


def misuse():
    span = ringtail.span("py:span")
    for call in (lambda: ringtail.event(), lambda: ringtail.event(b"py:name"),
                 lambda: ringtail.event("py:level", logging.ERROR),
                 lambda: ringtail.span("py:field", "text"), lambda: ringtail.begin("py:id", "7"),
                 lambda: ringtail.work_for(2**64), lambda: ringtail.counter("py:count", "7"),
                 lambda: ringtail.id_from_traceparent(7), lambda: ringtail.Span(),
                 lambda: ringtail.traced(fields=["absent"])(misuse), lambda: span(7),
                 lambda: span.__enter__().__enter__()):
        try:
            call()
        except Exception as error:
            print(type(error).__name__)


def limits():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            with ringtail.span("py:wide", **{f"f{n}": n for n in range(40)}):
                pass
        for n in range(3000):
            ringtail.event(f"py:{n}")
    for warning in caught:
        print(warning.category.__name__, os.path.basename(warning.filename), warning.message)


def references():
    text = "".join(["te", "xt"])
    before = sys.getrefcount(text)
    for _ in range(100):
        ringtail.event(text, text=text)
        with ringtail.span(text, text=text).__copy__():
            pass
    cycle = Shown()
    cycle.span = ringtail.span("py:cycle", owner=cycle)
    alive = weakref.ref(cycle)
    del cycle
    gc.collect()
    # The table of definitions keeps the name of the event and that of the span.
    print(sys.getrefcount(text) - before - 2, alive())


for function in sys.argv[1:]:
    globals()[function]()
