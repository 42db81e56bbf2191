"""How quickly a trace is read."""

from registry import row
from setting import Setting
from tracers import count_events, run

EVENTS_PER_ROUND = 100_000
READING_EVENTS = 20_000_000


@row("reading")
def reading(setting: Setting) -> None:
    with setting.ringtail.session(["bench:*"]) as trace:
        setting.ringtail.run([setting.workload("native"), "integers",
                              READING_EVENTS // EVENTS_PER_ROUND, EVENTS_PER_ROUND])
    if (found := count_events(trace)) != READING_EVENTS:
        raise RuntimeError(f"the trace to read has {found} events")
    reader = setting.build / "tests/bin/reading_bench"
    print("\n" + run([reader, "--runs", 1, trace]), flush=True)


@row("reading-large")
def reading_ten_times_more(setting: Setting) -> None:
    with setting.ringtail.session(["bench:*"]) as trace:
        setting.ringtail.run([setting.workload("native"), "integers",
                              10 * READING_EVENTS // (4 * EVENTS_PER_ROUND), 4 * EVENTS_PER_ROUND])
    reader = setting.build / "tests/bin/reading_bench"
    print(run([reader, "--runs", 1, "--alone", trace]), flush=True)
