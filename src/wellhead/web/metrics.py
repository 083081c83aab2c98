"""Prometheus counters, summed over the server's processes.

Each process adds to its own row of one shared memory map, so counting takes no lock. Labels come
from the fixed lists below: no query and no URL can reach them.
"""

import mmap
from bisect import bisect_left
from itertools import accumulate

HANDLERS = ("search", "suggest", "entry", "hot", "page", "admin", "other")
STATUSES = ("2xx", "3xx", "4xx", "5xx")
BUCKET_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0)

# A handler's cells: a count for each status, then for each bucket and +Inf, then the seconds.
_BUCKETS_AT = len(STATUSES)
_SECONDS_AT = _BUCKETS_AT + len(BUCKET_SECONDS) + 1
_HANDLER_CELLS = _SECONDS_AT + 1
_ROW_CELLS = len(HANDLERS) * _HANDLER_CELLS
ROW_BYTES = _ROW_CELLS * 8


class Metrics:
    def __init__(self, descriptor: int, row: int) -> None:
        self._cells = memoryview(mmap.mmap(descriptor, 0)).cast("d")
        self._starts = {
            handler: row * _ROW_CELLS + number * _HANDLER_CELLS
            for number, handler in enumerate(HANDLERS)
        }

    def record(self, handler: str, status: int, seconds: float) -> None:
        cells, start = self._cells, self._starts[handler]
        cells[start + status // 100 - 2] += 1
        cells[start + _BUCKETS_AT + bisect_left(BUCKET_SECONDS, seconds)] += 1
        cells[start + _SECONDS_AT] += seconds

    def render(self, indexed_pages: int) -> str:
        totals = [sum(self._cells[cell::_ROW_CELLS]) for cell in range(_ROW_CELLS)]
        requests = _heading("requests_total", "counter", "Requests answered.")
        times = _heading("request_seconds", "histogram", "Time taken to answer.")
        for number, handler in enumerate(HANDLERS):
            cells = totals[number * _HANDLER_CELLS :]
            label = f'handler="{handler}"'
            for status, count in zip(STATUSES, cells, strict=False):
                requests.append(f'wellhead_requests_total{{{label},status="{status}"}} {count:.0f}')
            buckets = list(accumulate(cells[_BUCKETS_AT:_SECONDS_AT]))
            for bound, count in zip((*BUCKET_SECONDS, "+Inf"), buckets, strict=True):
                times.append(f'wellhead_request_seconds_bucket{{{label},le="{bound}"}} {count:.0f}')
            times.append(f"wellhead_request_seconds_sum{{{label}}} {cells[_SECONDS_AT]:.6f}")
            times.append(f"wellhead_request_seconds_count{{{label}}} {buckets[-1]:.0f}")
        gauges = [
            *_heading("indexed_pages", "gauge", "Pages that can be found."),
            f"wellhead_indexed_pages {indexed_pages}",
            *_heading("server_processes", "gauge", "Processes that answer requests."),
            f"wellhead_server_processes {len(self._cells) // _ROW_CELLS}",
        ]
        return "\n".join([*requests, *times, *gauges, ""])


def _heading(name: str, kind: str, meaning: str) -> list[str]:
    return [f"# HELP wellhead_{name} {meaning}", f"# TYPE wellhead_{name} {kind}"]
