"""The owner's child process that joins the cluster, and acts there on the owner's requests."""

import asyncio
import logging
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wellhead.crawl.cluster import notes
from wellhead.crawl.cluster.notes import Beat, Dismiss, Done, Failure, Hire, Order, Place, Spread
from wellhead.errors import WellheadError

if TYPE_CHECKING:
    from wellhead.crawl.worker import Line

_BEAT_SECONDS = 1.0
_RAY_SETTINGS = {
    # Ray's defaults retry a port that is no head, or a machine that is no node, for minutes.
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": "5",
    "RAY_gcs_server_request_timeout_seconds": "10",
    # With the head's port shut for this long, Ray ends this process.
    "RAY_gcs_rpc_server_reconnect_timeout_s": "5",
    # Under `uv run`, Ray would upload the working folder to every node.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}


async def work(line: Line) -> None:
    if not (first := await line.receive()):
        return
    os.environ.update(_RAY_SETTINGS | os.environ)  # read when Ray is imported
    try:
        with _silenced():
            _join(pickle.loads(first).address)
            await _serve(line)
    except* WellheadError as errors:
        await line.send(notes.encode(Failure(str(errors.exceptions[0]))))
    except* ConnectionResetError:
        pass  # The owner has gone.


@contextmanager
def _silenced() -> Iterator[None]:
    """Ray's core writes straight to standard error. Its session folder has the same in logs."""
    terminal = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        yield
    finally:
        os.dup2(terminal, 2)


def _join(address: str) -> None:
    import ray

    if token_path := os.environ.get("RAY_AUTH_TOKEN_PATH"):
        os.environ["RAY_AUTH_TOKEN_PATH"] = os.path.abspath(token_path)
    os.chdir("/")  # Ray puts this folder first on its workers' import path.
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except ray.exceptions.AuthenticationError as error:
        raise WellheadError(
            "it needs its token: set RAY_AUTH_MODE=token, and copy the head's ~/.ray/auth_token"
        ) from error
    except ConnectionError as error:
        raise WellheadError(
            "Ray found no head there, or this machine is not one of its nodes (see `ray start`)"
        ) from error
    except RuntimeError as error:  # another version of Ray or of Python
        raise WellheadError(" ".join(str(error).split())) from error


async def _serve(line: Line) -> None:
    from wellhead.crawl.cluster.crew import Crew
    from wellhead.crawl.cluster.mapreduce import Partitions

    async def tell(news: notes.News) -> None:
        await line.send(notes.encode(news))

    async def beat() -> None:
        while True:
            cpus = await asyncio.to_thread(_count_cpus)
            await tell(Beat(cpus))
            crew.fill(cpus)
            await asyncio.sleep(_BEAT_SECONDS)

    async with asyncio.TaskGroup() as group:
        crew, partitions = Crew(group, tell), Partitions()
        group.create_task(beat())
        while request := await line.receive():
            match pickle.loads(request):
                case Hire(workers):
                    crew.size = workers
                    crew.fill(_count_cpus())
                case Order(worker, message):
                    crew.order(worker, message)
                case Dismiss(worker):
                    crew.dismiss(worker)
                case Place(columns):
                    await asyncio.to_thread(partitions.place, columns)
                    await tell(Done())
                case Spread(scores):
                    await tell(Done(await asyncio.to_thread(partitions.spread, scores)))
        raise ConnectionResetError


def _count_cpus() -> int:
    import ray

    nodes = ray.nodes()  # type: ignore[no-untyped-call]
    return sum(int(node["Resources"].get("CPU", 0)) for node in nodes if node["Alive"])
