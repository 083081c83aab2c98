import re
import subprocess
import sys
from itertools import count

from tests.support.server import Site
from wellhead import Collection

OIL = "石油是深埋地下的液体矿物，要靠钻井才能开采。油田里的每一口井都有自己的编号"


def endless_oil_site():
    """Each page leads to two more, so the crawl is still running when it is stopped."""
    numbers = count(1)

    def page(_):
        mine = next(numbers)
        words = "".join(chr(0x4E00 + mine * step % 9000) for step in range(101, 131))
        links = "".join(f'<a href="/{side}{words[:3]}">石油{words[:2]}</a>' for side in "ab")
        return f"<title>石油钻井{words[:2]}</title><p>{OIL}：{words}。</p>{links}"

    return Site({"/robots.txt": "", "/sitemap.xml": "<urlset></urlset>"}, default=page)


def test_from_an_empty_folder_to_a_search_and_a_wanted_topic(tmp_path, tabs):
    command = [sys.executable, "-m", "wellhead", "serve", tmp_path, "--port=0", "--workers=1"]
    with (
        endless_oil_site() as site,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            url, _, password = (server.stderr.readline().split()[1] for _ in range(3))
            walk(tabs(url, locale="zh-CN"), password, site, Collection(tmp_path))
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


def walk(tab, password, site, collection):
    def press(name):
        tab.get_by_role("button", name=name, exact=True).click()

    tab.goto("/")
    tab.get_by_role("link", name="打开管理后台").click()
    tab.get_by_label("密码").fill(password)
    press("登录")
    tab.get_by_role("link", name="添加主题").click()
    tab.get_by_label("名称").fill("石油")
    tab.get_by_label("关键词").fill("关键词\t权重\n石油\t3\n钻井\t2\n")
    tab.get_by_label("种子网址").fill(site.url())
    press("保存")

    press("开始抓取")
    # No reload from here on: the figures, the workers and the charts arrive by themselves.
    tab.locator(".figure.done strong", has_text=re.compile("[2-9]")).wait_for()
    tab.locator(".workers").get_by_role("link", name=site.host).first.wait_for()
    tab.locator(".chart polyline").nth(1).wait_for(state="attached")
    press("停止")
    tab.get_by_text("未在抓取").wait_for()
    status = collection.status()
    assert status.writer is None
    assert status.waiting > 0
    assert tab.locator(".figure.indexed strong").inner_text() == str(status.indexed)

    tab.get_by_label("要搜索的词").fill("钻井")
    press("搜索")
    assert "钻井" in tab.locator(".hit h3").first.inner_text()
    tab.get_by_label("要搜索的词").fill("水稻育种")
    press("搜索词条")
    tab.get_by_role("heading", name="没有找到").wait_for()

    tab.goto("/admin/wanted")
    press("建为主题")
    tab.get_by_role("heading", name="水稻育种").wait_for()
    oil, rice = collection.settings().topics
    assert (oil.keywords, oil.seeds) == ({"石油": 3, "钻井": 2}, (site.url(),))
    assert {"水稻", "育种"} <= rice.keywords.keys()
    tab.goto("/admin/wanted")
    assert "水稻育种" not in tab.locator("#wanted").inner_text()

    tab.goto(f"/admin/site/new?url={site.url()}")
    tab.get_by_label("标题").fill("css:a")
    tab.locator("#preview dd").first.filter(has_not_text="钻井").wait_for()

    tab.set_viewport_size({"width": 360, "height": 700})
    for path in ("", "/topics", "/topic?name=石油", "/crawl", "/queue", "/wanted", "/site/new"):
        tab.goto(f"/admin{path}")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, path
