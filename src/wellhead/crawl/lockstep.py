"""Taking many pages through one stage before any goes on to the next.

A page passes through more code than a processor's caches hold. A job is therefore a generator that
yields between its stages, and a batch of jobs runs each stage while its code is warm.
"""

from collections.abc import Generator, Iterable

type Staged[T] = Generator[None, None, T]


def together[T](jobs: Iterable[Staged[T]]) -> list[T]:
    """Each job's result, in order."""
    running = dict(enumerate(jobs))
    results: dict[int, T] = {}
    while running:
        for place, job in list(running.items()):
            try:
                next(job)
            except StopIteration as end:
                results[place] = end.value
                del running[place]
    return [results[place] for place in range(len(results))]
