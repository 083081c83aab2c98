"""All the work on one page: extracting, judging, classifying, fingerprinting and analysing."""

import logging
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from xxhash import xxh3_64_intdigest

from wellhead import extract, index, links, topic, urls
from wellhead.crawl import reasons, traps
from wellhead.crawl.lockstep import Staged
from wellhead.crawl.messages import Finished, Reading, Task
from wellhead.extract import summary
from wellhead.formats.warc import Capture
from wellhead.links import duplicates
from wellhead.records import Links, Page, iso
from wellhead.store.outcomes import Content, Judgement, Kind, Outcome, Result, digest_of
from wellhead.store.segment import PagePacker
from wellhead.text import Analyzer

if TYPE_CHECKING:
    from wellhead.topic.classifier import Classifier

_log = logging.getLogger(__name__)


class PageReader:
    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._rules = {site.name: extract.Rule(site) for site in reading.sites}
        self._packer = PagePacker()

    def rule_for(self, task: Task) -> extract.Rule | None:
        asking = self._rules.get(task.site or "")
        if task.kind in (Kind.LIST, Kind.SUGGESTION):
            return asking
        return next((rule for rule in self._rules.values() if rule.matches(task.url)), asking)

    def read(self, task: Task, capture: Capture) -> Staged[Finished]:
        """What a successful response comes to. No page makes this raise."""
        outcome = Outcome(task.url, task.kind, Result.READ, capture.fetched_at, capture.status)
        try:
            if self._read_listing(task, capture, outcome):
                return Finished(outcome, capture.member)
            return (yield from self._read_page(task, capture, outcome))
        except extract.Unreadable as error:
            is_other_file = error.reason in ("unsupported type", "not text")
            outcome.result = Result.SKIPPED if is_other_file else Result.UNUSABLE
            outcome.reason, outcome.detail = error.reason, error.detail
        except Exception as error:
            _log.exception("reading %s failed", task.url)
            outcome.result, outcome.reason = Result.UNUSABLE, reasons.PARSER_FAILED
            outcome.detail = ascii(error)[:300]
        outcome.content = outcome.links = None
        return Finished(outcome)

    def take(self, task: Task, page: Page, at: float, refusal: str = "") -> Staged[Finished]:
        """What a page that is already text comes to."""
        outcome = Outcome(task.url, task.kind, Result.READ, at)
        page.language = page.language or summary.language(page.text or page.title)
        page.abstract = page.abstract or summary.first_paragraph(page.text, page.title)
        page.size = page.size or len(page.text.encode())
        page.site = page.site or (urls.host(page.url) if page.url else "")
        page.first_crawled = page.first_crawled or iso(task.first_crawled or at)
        version = str(xxh3_64_intdigest(msgspec.msgpack.encode(page)))
        return (yield from self._finish(task, outcome, page, "", Links(), version, refusal))

    def prepare(self, page: Page, judgement: Judgement) -> bytes:
        return index.prepare(judged(page, judgement)) if self._reading.for_index else b""

    def _read_listing(self, task: Task, capture: Capture, outcome: Outcome) -> bool:
        body, content_type = capture.body, capture.content_type
        rule = self.rule_for(task) if task.kind > Kind.ENTRY else None
        if task.kind == Kind.SUGGESTION and rule:
            outcome.terms = extract.read_suggestions(body, content_type, rule)
        elif task.kind == Kind.LIST and rule:
            entries, branches = extract.read_list(body, content_type, task.url, rule)
            outcome.links, outcome.listings = entries.urls, branches.urls
            outcome.anchors = links.pack_anchors(entries.anchors)
            outcome.skeleton = urls.key(" ".join(entries.urls)) | 1  # lists that bring nothing new
        elif task.kind in (Kind.SUGGESTION, Kind.LIST):
            pass  # Its rule is gone, which does not make it a page.
        elif task.kind == Kind.SITEMAP or extract.is_sitemap(body, content_type):
            outcome.links, outcome.listings = extract.read_sitemap(body, content_type, task.url)
        else:
            return False
        return True

    def _read_page(self, task: Task, capture: Capture, outcome: Outcome) -> Staged[Finished]:
        rule = self.rule_for(task)
        found = extract.extract_page(
            capture.body,
            capture.content_type,
            task.url,
            rule=rule,
            focused=bool(self._reading.topics),
            robots_tags=capture.robots_tags,
        )
        yield
        if found.refresh:
            outcome.result, outcome.target = Result.REDIRECT, found.refresh
            return Finished(outcome)
        if found.missing:
            outcome.result, outcome.reason = Result.SKIPPED, reasons.NO_SUCH_ENTRY
            return Finished(outcome)
        page = page_of(found, task.url, len(capture.body), rule)
        page.first_crawled = iso(task.first_crawled or capture.fetched_at)
        outcome.links, outcome.listings = found.links.urls, found.feeds
        outcome.anchors = links.pack_anchors(found.links.anchors)
        outcome.skeleton = traps.skeleton(task.url, page.title, page.text, found.links.anchors)
        version = f"{page.modified} {found.modified_time}" if found.dated_by_rule else None
        refusal = reasons.NOINDEX if found.noindex else ""
        finished = yield from self._finish(
            task, outcome, page, found.emphasis, found.links, version, refusal
        )
        if content := outcome.content:
            finished.raw = capture.member
            content.canonical = found.canonical
            content.rule, content.unmatched = (rule.name if rule else None), found.unmatched
        return finished

    def _finish(
        self,
        task: Task,
        outcome: Outcome,
        page: Page,
        emphasis: str,
        outlinks: Links,
        version: str | None,
        refusal: str,
    ) -> Staged[Finished]:
        """`version`, where the source has one, says better than the text whether it changed."""
        digest = digest_of(page.title, page.text)
        stamp = urls.key(f"{refusal} {version or (digest, page.abstract, page.fields)}")
        if stamp == task.stamp:
            outcome.result = Result.UNCHANGED
            return Finished(outcome)
        yield
        judgement, outcome.clues = self._judge_page(task, page, emphasis, outlinks)
        if not refusal and self._reading.topics and not judgement.topics:
            refusal = reasons.OFF_TOPIC
        signature = prepared = b""
        if not refusal:
            if self._classifier:
                judgement.category = self._classifier.classify(f"{page.title}\n{page.text}")[0]
            yield
            signature = duplicates.signature(page.title, page.text)
            yield
            prepared = self.prepare(page, judgement)
        yield
        outcome.content = Content(page.title, digest, stamp, refusal, signature, judgement)
        return Finished(outcome, b"", self._packer.pack(page), prepared)

    def _judge_page(
        self, task: Task, page: Page, emphasis: str, outlinks: Links
    ) -> tuple[Judgement, bytes]:
        if not self._reading.topics:
            return Judgement(), b""
        verdict, clues = self._judge.observe(
            task.url, page.title, emphasis, page.text, task.anchor, outlinks
        )
        marks = self._reading.marks.get(task.url, {})
        passed = [
            t.name for t in self._reading.topics if marks.get(t.name, t.name in verdict.topics)
        ]
        return Judgement(verdict.relevance, passed, verdict.scores, verdict.terms), clues

    @cached_property
    def _judge(self) -> topic.Judge:
        topics = self._reading.topics
        return topic.Judge(topics, Analyzer(topic.dictionary(topics)))

    @cached_property
    def _classifier(self) -> Classifier | None:
        if self._reading.classifier is None:
            return None
        from wellhead.topic.classifier import Classifier

        return Classifier(self._reading.classifier)


def page_of(found: extract.Extracted, url: str, size: int, rule: extract.Rule | None) -> Page:
    return Page(
        id=url,
        url=url,
        title=found.title,
        abstract=found.abstract,
        text=found.text,
        modified=found.modified,
        size=size,
        language=found.language,
        site=rule.name if rule else urls.host(url),
        fields=found.fields,
    )


def judged(page: Page, judgement: Judgement) -> Page:
    """The page as users see it. An imported page keeps its own labels where we have none."""
    if judgement.relevance is not None:
        page = msgspec.structs.replace(page, relevance=judgement.relevance, topics=judgement.topics)
    if judgement.category is not None:
        page = msgspec.structs.replace(page, category=judgement.category)
    return page
