"""Finding a page's main content."""

from turbohtml import Element


def main_content(body: Element, heading: Element | None) -> Element:
    return body.remove("nav,footer,aside,[role=navigation]")
