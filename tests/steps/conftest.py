import shutil

import pytest

from tests.support.operating import QUICKLY, fill, wellhead
from tests.support.server import Site


@pytest.fixture(scope="session")
def running_sites():
    with Site() as first, Site(address="127.0.0.2") as second:
        yield first, second


def refill(sites):
    for site, other in (sites, sites[::-1]):
        site.pages.clear()
        site.log.clear()
        fill(site, other, size=6)


@pytest.fixture
def sites(running_sites):
    refill(running_sites)
    return running_sites


@pytest.fixture(scope="session")
def first_crawl(running_sites, tmp_path_factory):
    """Not to be changed."""
    refill(running_sites)
    folder = tmp_path_factory.mktemp("first") / "crawled"
    wellhead("crawl", folder, *(site.url() for site in running_sites), *QUICKLY)
    return folder


@pytest.fixture
def crawled(first_crawl, sites, tmp_path):
    return shutil.copytree(first_crawl, tmp_path / "crawled")


@pytest.fixture
def injected(sites, tmp_path):
    seeds, folder = tmp_path / "seeds.txt", tmp_path / "by hand"
    seeds.write_text("".join(f"{site.url()}\n" for site in sites))
    wellhead("init", folder)
    wellhead("inject", folder, seeds)
    return folder
