"""Learning a topic's keywords from its seed pages, when the user gave none."""

from typing import Any

from wellhead import urls
from wellhead.crawl import staleness
from wellhead.crawl.owner import Owner
from wellhead.settings import Settings
from wellhead.settings.edits import set_keywords
from wellhead.settings.file import SettingsFile
from wellhead.settings.topic import TopicSettings
from wellhead.store.outcomes import Result
from wellhead.store.rows import UrlRow
from wellhead.text import Analyzer

_MOST_SEEDS = 200


def are_missing(settings: Settings) -> bool:
    return any(not table.keywords for table in settings.topics)


def learn_missing(owner: Owner) -> None:
    """Write the keywords into the settings, for each topic whose seeds have been fetched."""
    from wellhead.topic.lexicon import learn_from_seeds

    owner.commit()
    learned = {}
    for table in owner.plan.settings.topics:
        if not table.keywords and (texts := _seed_texts(owner, table)):
            learned[table.name] = learn_from_seeds(texts, Analyzer()) or {table.name: 1.0}

    def write(document: Any) -> None:
        for name, keywords in learned.items():
            set_keywords(document, name, keywords)

    if learned:
        owner.db.put("seeds_await_judging", 1)
        owner.commit()
        SettingsFile(owner.folder).edit(write)


def judge_seeds_again(owner: Owner) -> None:
    """The seeds were fetched before there were keywords to judge them and their links by."""
    if owner.db.get("seeds_await_judging"):
        work = (owner.rereading(row.key) for row in owner.db.walk("seed > 0"))
        for finished in owner.do_chores(filter(None, work)):
            if finished.outcome.result == Result.REREAD:
                owner.accept(finished)
        owner.db.put("seeds_await_judging", 0)
        if not owner.db.value("SELECT 1 FROM pages JOIN urls USING (key) WHERE NOT seed LIMIT 1"):
            staleness.note_reading(owner.db, owner.folder, owner.plan.settings)
        owner.commit()


def _seed_texts(owner: Owner, table: TopicSettings) -> list[str]:
    db = owner.db
    rows: list[UrlRow] = [
        row for seed in table.seeds for row in db.redirect_chain(urls.key(urls.from_user(seed)))
    ] or db.rows("seed > 0 LIMIT ?", _MOST_SEEDS)
    stored = filter(None, (db.stored_page(row.key) for row in rows))
    pages = (owner.segments.page(page.place()) for page in stored)
    return [f"{page.title}\n{page.text}" for page in pages]
