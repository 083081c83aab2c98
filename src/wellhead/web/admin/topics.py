"""Topics: their keywords, seeds, threshold and thesaurus."""

from itertools import islice

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response

from wellhead import urls, userfiles
from wellhead.collection import revising, uploads
from wellhead.settings.topic import TopicSettings
from wellhead.topic import expand
from wellhead.web.admin import crawling
from wellhead.web.admin.visit import Page, Visit, redirect

SHOWN_KEYWORDS = 200
"""Rows in the table. A longer list is changed by pasting."""
SHOWN_NEAR = 6


def listing(visit: Visit) -> Response:
    return visit.render(
        "topics.html", counts=visit.reader.topics(), status=visit.collection.status()
    )


def editor(visit: Visit) -> Response:
    topic, status = _topic(visit), visit.collection.status()
    # Without the thesaurus, which is slow to read, unless it bears on the threshold.
    plain = topic if topic.threshold is None else replace(topic, thesaurus=None)
    threshold = expand(plain, visit.reader.folder).threshold
    above, below = visit.collection.readdb().near(topic.name, threshold, SHOWN_NEAR)
    job = visit.jobs.latest("lexicon")
    return visit.render(
        "topic.html",
        topic=topic,
        rows=list(islice(topic.keywords.items(), SHOWN_KEYWORDS)),
        threshold=threshold,
        above=above,
        below=below,
        marks=visit.collection.desk.marks(),
        status=status,
        leads=[lead for lead in status.suggested_seeds if lead.topic == topic.name],
        job=job if job and job.subject == topic.name else None,
    )


def save(visit: Visit) -> Response:
    return redirect("/admin/topic", name=_save(visit), done="saved")


def create(visit: Visit) -> Response:
    """The first topic leads on to the first crawl."""
    _save(visit)
    return redirect(
        "/admin/topics" if visit.collection.status().indexed else "/admin", done="saved"
    )


def remove(visit: Visit) -> Response:
    revising.remove(visit.reader.folder, visit.version, "topic", _topic(visit).name)
    return redirect("/admin/topics", done="saved")


def add_seed(visit: Visit) -> Response:
    topic = _topic(visit)
    seeds = dict.fromkeys((*topic.seeds, urls.from_user(visit.text("url"))))
    visit.save(replace(topic, seeds=tuple(seeds)))
    return visit.back("saved")


def mark(visit: Visit) -> Response:
    topic = visit.text("topic") or None
    visit.collection.desk.mark(visit.text("url"), relevant=visit.text("on") == "1", topic=topic)
    return visit.back("decided")


def learn(visit: Visit) -> Response:
    relevant, other = (visit.uploads(name, required=True) for name in ("relevant", "other"))
    visit.jobs.lexicon(_topic(visit).name, relevant, other)
    return visit.back("job")


def thesaurus(visit: Visit) -> Response:
    topic = _topic(visit)
    dimensions = visit.collection.expansion(topic.name).dimensions
    widened = [dimension for dimension in dimensions if dimension.senses]
    return visit.render("thesaurus.html", topic=topic, dimensions=widened[:SHOWN_KEYWORDS])


def set_thesaurus(visit: Visit) -> Response:
    topic = _topic(visit)
    with uploads.keeping(visit.reader.folder, visit.uploads("thesaurus", required=True)) as path:
        # A topic without keywords would not read it, and a wrong file would pass.
        expand(changed := replace(topic, thesaurus=path), visit.reader.folder)
        visit.save(changed)
    return visit.back("saved")


def drop_thesaurus(visit: Visit) -> Response:
    visit.save(replace(_topic(visit), thesaurus=None))
    return visit.back("saved")


def choose_sense(visit: Visit) -> Response:
    topic, sense = _topic(visit), visit.text("sense")
    strike, senses = (tuple(s for s in ids if s != sense) for ids in (topic.strike, topic.senses))
    if visit.text("on") == "1":
        visit.save(replace(topic, strike=strike, senses=(*senses, sense)))
    else:
        visit.save(replace(topic, strike=(*strike, sense), senses=senses))
    return visit.back("saved")


def _topic(visit: Visit) -> TopicSettings:
    """The topic that the address names; a blank one if it names none."""
    name = visit.parameter("name")
    for topic in visit.settings.topics:
        if topic.name.strip() == name:
            return topic
    if name or visit.request.url.path != "/admin/topic/new":
        raise HTTPException(404)
    return TopicSettings("")


def _save(visit: Visit) -> str:
    topic, taken = _topic(visit), [table.name for table in visit.settings.topics]
    name = topic.name or visit.new_name(visit.text("name"), taken)
    visit.save(
        replace(
            topic,
            name=name,
            keywords=_keywords(visit, topic),
            seeds=visit.seeds("seeds", topic.seeds),
            threshold=visit.number("threshold", visit.say("Threshold"), 0, 1),
        )
    )
    return name


def _keywords(visit: Visit, topic: TopicSettings) -> dict[str, float]:
    """The table's rows, those not shown in it, and then the pasted ones. Weight 0 removes."""
    keywords: dict[str, float] = {}
    if not visit.text("replace"):
        for row in range(min(len(topic.keywords), SHOWN_KEYWORDS)):
            if word := visit.text(f"word-{row}"):
                weight = visit.number(f"weight-{row}", word, 0, 10**9)
                keywords[word] = 1.0 if weight is None else weight
        keywords.update(islice(topic.keywords.items(), SHOWN_KEYWORDS, None))
    keywords |= userfiles.parse_keywords(visit.text("keywords"), visit.say("Keywords"))
    return {word: weight for word, weight in keywords.items() if weight}


PAGES = [
    Page("/admin/topics", listing, {"start": crawling.start}),
    Page("/admin/topic/new", editor, {"save": create}),
    Page(
        "/admin/topic",
        editor,
        {"save": save, "remove": remove, "add-seed": add_seed, "mark": mark, "learn": learn},
    ),
    Page(
        "/admin/topic/thesaurus",
        thesaurus,
        {"upload": set_thesaurus, "drop": drop_thesaurus, "sense": choose_sense},
    ),
]
