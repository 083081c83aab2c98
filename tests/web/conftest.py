import pytest

from tests.support.site import Client, chromium, write_index
from wellhead.records import Page
from wellhead.web.server import serving

HOSTILE = "<img src=x onerror=alert(1)>\"'"


def page(url, title, text, **more):
    known = {"id": url, "url": url, "site": url.split("/")[2], "language": "zh"}
    return Page(title=title, text=text, **known | more)


PAGES = [
    page(
        "https://a.example/oil",
        "石油",
        "石油是一种液体矿物。\n钻井之后才能开采石油。",
        abstract="地下的可燃液体。",
        modified="2019-10-05",
        topics=["能源"],
    ),
    page("https://b.example/oil", "石油", "石油又称原油，经过炼制得到汽油。", topics=["能源"]),
    page("https://a.example/drilling", "钻井", "钻井是石油勘探的手段。"),
    page("https://a.example/rice", "水稻", "水稻是主要的粮食作物。"),
    page("https://b.example/rice-copy", "水稻", "水稻是主要的粮食作物。"),
    Page(
        id="hostile",
        url="javascript:alert(1)",
        title=f"trap {HOSTILE}",
        abstract=HOSTILE,
        text=f"trap <script>alert(1)</script> {HOSTILE}",
        site=HOSTILE,
        language=HOSTILE,
        category=HOSTILE,
        fields={HOSTILE: HOSTILE},
    ),
    *(
        page(f"https://c.example/{n}", f"Pump {n}", f"A pump lifts {n} barrels.", language="en")
        for n in range(23)
    ),
]


@pytest.fixture(scope="session")
def pages():
    return PAGES


@pytest.fixture(scope="session")
def site_url(tmp_path_factory):
    """Two processes serving a copy of an index, with no collection around it."""
    folder = tmp_path_factory.mktemp("site")
    write_index(folder, PAGES, topics=["能源"])
    with serving(folder, "127.0.0.1", 0, 2) as url:
        yield url


@pytest.fixture
def site(site_url):
    return Client(site_url)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def tabs(browser):
    """Opens tabs that fail the test on a script error, a CSP report, a dialog or another site."""
    troubles = []

    def open_tab(url, **options):
        tab = browser.new_page(base_url=url, **options)
        tab.set_default_timeout(60_000)
        tab.on("console", lambda message: troubles.append(message.text))
        tab.on("pageerror", troubles.append)
        tab.on("dialog", troubles.append)
        tab.on("request", lambda asked: asked.url.startswith(url) or troubles.append(asked.url))
        return tab

    yield open_tab
    for context in browser.contexts:
        context.close()
    assert troubles == []
