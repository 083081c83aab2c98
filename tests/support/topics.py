"""Topics, and pages on and off them."""

import random
from pathlib import Path

from wellhead import topic
from wellhead.settings.topic import TopicSettings
from wellhead.text import Analyzer

WORDS = {
    "oil": "derrick casing mud reservoir wellbore rig crude pump seismic porosity shale bit",
    "kitchen": "noodle pepper simmer garlic broth skillet dough vinegar ginger oven roast sauce",
    "石油": "井架 套管 泥浆 油藏 井筒 钻机 原油 抽油机 测井 孔隙 页岩 钻头",
    "厨房": "面条 胡椒 小火 大蒜 高汤 炒锅 面团 陈醋 生姜 烤箱 红烧 酱油",
}


def talk(subject, seed, words=40):
    """Text in the vocabulary of a subject, with none of the tests' keywords."""
    chosen = random.Random(f"{subject} {seed}").choices(WORDS[subject].split(), k=words)
    return " ".join(chosen) + "." if subject.isascii() else "，".join(chosen) + "。"


def page(title, text, *links):
    """Each link is a path and its anchor text."""
    items = "".join(f'<li><a href="{path}">{anchor}</a></li>' for path, anchor in links)
    return f"<html><head><title>{title}</title></head><body><p>{text}</p><ul>{items}</ul></body>"


def expanded(keywords, name="t", **settings):
    return topic.expand(TopicSettings(name, keywords, **settings), Path())


def judge_of(*topics):
    return topic.Judge(topics, Analyzer(topic.dictionary(topics)))


def verdict(subject, text="", *, title="", emphasis="", anchor=""):
    return judge_of(subject).judge(title, emphasis, text, anchor)
