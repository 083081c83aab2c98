"""What visitors searched for, and what they did not find."""

import re

from starlette.responses import Response

from wellhead.settings.topic import TopicSettings
from wellhead.text import Analyzer
from wellhead.web.admin.visit import Page, Visit, redirect

_OPERATORS = re.compile(r"(?<!\S)(?:-|[a-z]+:(?!:))\S+|[\"“”]")


def show(visit: Visit) -> Response:
    return visit.render(
        "wanted.html",
        wanted=visit.reader.wanted_topics(),
        top=visit.reader.top_queries(),
        status=visit.collection.status(),
    )


def make_topic(visit: Visit) -> Response:
    query = visit.text("query")
    words = " ".join(_OPERATORS.sub(" ", query).split())
    name = visit.new_name(words or query, [topic.name for topic in visit.settings.topics])
    keywords = {word: 1.0 for word in Analyzer().words(name) if len(word) > 1} | {name: 2.0}
    visit.save(TopicSettings(name, keywords))
    visit.reader.dismiss_wanted_topic(query)
    return redirect("/admin/topic", name=name, done="wanted")


def dismiss(visit: Visit) -> Response:
    visit.reader.dismiss_wanted_topic(visit.text("query"))
    return visit.back("dismissed")


PAGES = [Page("/admin/wanted", show, {"make-topic": make_topic, "dismiss": dismiss})]
