"""PageRank's map and reduce as Ray tasks. A partition travels once, and each round goes to it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import ray
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from wellhead.errors import WellheadError
from wellhead.links.columns import Column
from wellhead.links.pagerank import Partition, map_partition, reduce_sums


def _settle(columns: tuple[Column, ...]) -> tuple[Partition, str]:
    """A task's result stays in the object store of the node that ran it."""
    partition = Partition._make([*columns, np.ones(len(columns[-1]))])
    return partition, ray.get_runtime_context().get_node_id()


def _add(*sums: Column) -> Column:
    return reduce_sums(sums)


_place: Any = ray.remote(num_returns=2, scheduling_strategy="SPREAD")(_settle)
_map: Any = ray.remote(map_partition)
_reduce: Any = ray.remote(_add)


class Partitions:
    def __init__(self) -> None:
        self._placed: list[tuple[Any, Any]] = []
        """References to each partition and to the id of its node."""

    def place(self, columns: tuple[Column, ...]) -> None:
        # Ray keeps the argument, and so can make the partition again if its node is lost.
        with _reporting_failure():
            self._placed.append(_place.remote(columns))

    def spread(self, scores: Column) -> Column:
        """Each node adds up its own maps, so that only one column a node crosses the network."""
        with _reporting_failure():
            shared = ray.put(scores)
            maps = defaultdict(list)
            for partition, home in self._placed:
                node = ray.get(home)
                maps[node].append(_on(node, _map).remote(partition, shared))
            sums = [
                _on(node, _reduce).remote(*own) if len(own) > 1 else own[0]
                for node, own in maps.items()
            ]
            return reduce_sums(ray.get(sums))


def _on(node: str, task: Any) -> Any:
    """Soft: if the node has gone, another will do."""
    return task.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True))


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except RayError as error:
        cause = str(error).strip().splitlines()[-1]
        raise WellheadError(f"a task of PageRank failed ({cause})") from error
