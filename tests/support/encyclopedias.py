"""Three small encyclopedias on loopback, each built in its own way, and the rules for them.

甲 keeps an entry at its name, answers 200 for one that it lacks, and suggests in JSON.
乙 is in GBK, takes the term in a query, answers 404, suggests in JSONP, and shows no dates.
丙 is in traditional characters, and its numbered entries are reached only by lists.
"""

import json
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count
from urllib.parse import parse_qs, quote, unquote, urlsplit

from tests.support.server import Reply, Site, redirect

TERMS = ["石油", "钻井", "泥浆", "井架", "可燃冰", "C#", "禁区"]

SETTINGS = """
[crawl]
delay_seconds = 0
workers = 1

[[site]]
name = "甲"
match = "{named}/item/*"
terms = "terms.txt"
entry_url = "{named}/item/{{term}}"
suggest_url = "{named}/sug?wd={{term}}"
suggest_path = "list[*].title"
missing = "css:.no-entry"

[site.fields]
title = "//h1"
abstract = ["//div[@class='summary']", "//dl[@class='technical']/dd"]
text = "//div[@class='content']"
modified = "//span[@class='updated']"
"学科" = "css:.subject"

[[site]]
name = "乙"
match = "{gbk}/view.asp?*"
entry_url = "{gbk}/view.asp?word={{term}}"
suggest_url = "{gbk}/hint.asp?key={{term}}&callback=show"
suggest_path = "s"
term_encoding = "gb2312"

[site.fields]
title = "css:#word"
text = "css:#body"

[[site]]
name = "丙"
match = "{listed}/doc/*"

[site.fields]
title = "css:article h2"
text = "css:article section"

[site.lists]
start = ["{listed}/list/"]
entries = "//ul[@id='entries']//a/@href"
branches = "css:.sub a, a[rel=next]"
"""


@dataclass
class Article:
    text: str
    subject: str = "工程"
    updated: str = "2024-03-05 09:00"
    links: tuple[str, ...] = ()


def asked(request, name, encoding="utf-8"):
    return parse_qs(urlsplit(request.path).query, encoding=encoding)[name][0]


class Named(Site):
    def __init__(self):
        super().__init__(
            {"/robots.txt": "User-agent: *\nDisallow: /item/禁区"}, default=self.answer
        )
        self.layout = "content"
        self.articles = {
            "石油": Article(
                "地下的可燃液体，炼制后得到汽油和柴油。", "地质", links=("井架", "书法")
            ),
            "石油焦": Article("渣油焦化而成的黑色固体。"),
            "石油焦炉": Article("煅烧用的回转窑。"),
            "钻井": Article("用钻头破碎岩石，钻出井眼，靠钻井液带走岩屑。"),
            "钻井液": Article("循环在井眼里，冷却钻头，带走岩屑。"),
            "井架": Article("悬挂天车的钢结构。"),
            "井架（矿山）": Article("矿山竖井口的提升设施。", "采矿"),
            "C#": Article("一种编程语言。", "计算机"),
            "书法": Article("写字的艺术。", "艺术"),
            "禁区": Article("不许爬虫进入。"),
        }
        self._views = count(1000)

    def answer(self, request):
        if request.path.startswith("/sug?"):
            typed = asked(request, "wd")
            # Only the next longer title, so that 石油焦炉 takes a second round.
            longer = [
                title for title in self.articles if title.startswith(typed) and title != typed
            ]
            answer = json.dumps({"list": [{"title": title} for title in longer[:1]]})
            return Reply(answer, headers={"Content-Type": "application/json"})
        if not request.path.startswith("/item/"):
            return Reply("Not found", 404)
        title = unquote(request.path.removeprefix("/item/"))
        if title == "泥浆":
            return redirect(quote("/item/钻井液"), 301)
        if not (article := self.articles.get(title)):
            return f"<title>甲百科</title><h1>{title}</h1><p class=no-entry>尚未收录，欢迎创建。"
        summary = "<div class=summary>{}</div>"
        if title == "钻井液":
            summary = "<dl class=technical><dd>{}</dl>"
        links = "".join(f"<a href='/item/{name}'>参见</a>" for name in article.links)
        return f"""<title>{title}_甲百科</title><nav><a href=/about>关于本站</a></nav>
            <h1>{title}</h1>{summary.format(f"{title}的摘要。")}
            <div class={self.layout}><p>{article.text}<p>浏览 {next(self._views)} 次{links}</div>
            <aside><i class=subject>{article.subject}</i>
            最近更新：<span class=updated>{article.updated}</span></aside>"""


class Gbk(Site):
    def __init__(self):
        super().__init__(default=self.answer)
        self.articles = {
            "石油": Article("烃类的混合物，古称石漆。"),
            "石油焦": Article("炼厂的副产品，可制电极。"),
            "钻井": Article("开凿油井的作业。"),
            "镕炉": Article("熔化金属的设备。"),
        }
        self._views = count(1000)

    def answer(self, request):
        if request.path.startswith("/hint.asp?"):
            hints = ["钻井", "镕炉"] if asked(request, "key", "gbk") == "钻井" else []
            script = f"show({json.dumps({'s': hints}, ensure_ascii=False)});"
            return Reply(script.encode("gbk"), headers={"Content-Type": "text/javascript"})
        title = request.path.startswith("/view.asp?") and asked(request, "word", "gbk")
        if not (article := self.articles.get(title)):
            return Reply("查无此条".encode("gbk"), 404)
        return f"""<meta charset=gb2312><title>乙辞典</title><table>
            <tr><td><a href=/login.asp>登录</a><td id=word>{title}
            <tr><td>点击 {next(self._views)}<td id=body>{article.text}</table>""".encode("gbk")


def listing(entries=(), more=""):
    items = "".join(f"<li><a href=/doc/{number}>條目</a>" for number in entries)
    return f"<title>分類索引</title><a href=/doc/9>隨機</a><ul id=entries>{items}</ul>{more}"


def document(title, text):
    return f"""<title>丙全書</title><a href=/doc/9>隨機</a>
        <article><h2>{title}</h2><section>{text}</section></article>"""


def listed():
    branches = "<p class=sub><a href=oil/>石油</a> <a href=farm/>農業</a></p>"
    return Site(
        {
            "/list/": listing(more=branches),
            "/list/oil/": listing([1, 2], "<a rel=next href=?page=2>下一頁</a>"),
            "/list/oil/?page=2": listing([3], "<p class=sub><a href=/list/>返回</a></p>"),
            "/list/farm/": listing([1, 4]),
            "/doc/1": document("石油", "重要的能源與化工原料。"),
            "/doc/2": document("鑽井", "向地層深處打孔。"),
            "/doc/3": document("汽油", "石油煉製後得到的可燃液體，比柴油輕。"),
            "/doc/4": document("水稻", "一年生的糧食作物。"),
            "/doc/9": document("圍棋", "兩人對弈的遊戲。"),
        }
    )


@dataclass
class Encyclopedias:
    named: Named
    gbk: Gbk
    listed: Site

    def settle(self, folder, *changes):
        """Write the rules, with each (old, new) of `changes` made, and the terms."""
        text = SETTINGS.format(**{name: site.origin for name, site in vars(self).items()})
        for old, new in changes:
            assert old in text
            text = text.replace(old, new, 1)
        folder.mkdir(exist_ok=True)
        (folder / "wellhead.toml").write_text(text, "utf-8")
        (folder / "terms.txt").write_text("\n".join(TERMS), "utf-8")

    def requests(self):
        return [site.origin + path for site in vars(self).values() for path in site.paths]


@contextmanager
def encyclopedias():
    with ExitStack() as stack:
        yield Encyclopedias(*map(stack.enter_context, (Named(), Gbk(), listed())))
