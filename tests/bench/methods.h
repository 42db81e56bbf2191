/* The ways in which the traced program measures a piece of work. Each prints one line. */
#ifndef BENCH_METHODS_H
#define BENCH_METHODS_H

/* Makes `count` events. */
typedef void (*work)(int count);

double now_ns(void);

/* One CPU, so that every round goes to the same ring and finds its pages there. */
void stay_on_cpu(int cpu);

/* Nanoseconds for each of `count` events in a row. */
void time_in_bulk(work run, int count, int unused);

/* The median, p99, p99.9 and maximum of single events, in nanoseconds, with the clock's own cost.
 * Before each, `evicted_mib` of other memory go through the caches. */
void time_each(work run, int count, int evicted_mib);

/* CPU nanoseconds for each event, when `threads` threads on any CPUs share `count` of them. */
void time_in_threads(work run, int count, int threads);

/* Makes events at no more than `thousands` a second, and prints the millions a second achieved. */
void keep_pace(work run, int count, int thousands);

/* Raises SIGUSR1 around one event, and around 1 + `count`, for count_steps. */
void mark_for_stepping(work run, int count, int unused);

#endif
