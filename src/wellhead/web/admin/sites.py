"""Site rules: editing one beside what it reads from a stored page, learning one, and terms."""

from itertools import islice

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.responses import Response

from wellhead import urls
from wellhead.collection import revising, uploads
from wellhead.errors import InputError
from wellhead.extract.presets import PRESETS
from wellhead.settings.site import ListSettings, SiteSettings
from wellhead.web.admin.visit import LAST_PAGE, ROWS_A_PAGE, Page, Visit, redirect

USUAL_FIELDS = ("title", "abstract", "text", "modified")
_OPTIONAL_TEXTS = ("preset", "missing", "entry_url", "suggest_url", "suggest_path")
_SAMPLED_URLS = 50


def listing(visit: Visit) -> Response:
    return visit.render("sites.html", status=visit.collection.status())


def learn(visit: Visit) -> Response:
    """The proposal is shown in the editor, and saved only from there."""
    return redirect("/admin/site/new", learn=visit.text("host"))


def editor(visit: Visit) -> Response:
    saved = _site(visit)
    site, page, trouble = saved, None, None
    url = visit.text("sample") or visit.parameter("url")
    try:
        if "match" in visit.form:
            site = _typed(visit, saved, visit.text("name"))
        elif host := visit.parameter("learn"):
            template = visit.collection.template(host)
            if not saved.name and any(s.name == template.name for s in visit.settings.sites):
                return redirect("/admin/site", name=template.name, learn=host)
            learned = {name: tuple(paths) for name, paths in template.fields.items()}
            site = saved if saved.name else SiteSettings(template.name, template.match)
            site = replace(site, fields={**site.fields, **learned})
        elif url and not saved.name:
            site = SiteSettings("", f"{urls.origin(urls.from_user(url))}/*")
        if url := url or _sample(visit, site.match):
            page = visit.collection.try_rule(replace(site, name=site.name or "?"), url)
    except InputError as error:
        trouble = str(error)
    return visit.render(
        "site.html",
        is_new=not saved.name,
        site=site,
        fields={name: _paths(site.fields.get(name, ())) for name in (*USUAL_FIELDS, *site.fields)},
        usual_fields=USUAL_FIELDS,
        removed=_paths(site.remove),
        presets=[(key, preset.name) for key, preset in PRESETS.items()],
        url=url,
        page=page,
        trouble=trouble,
        is_matched=page is None or urls.glob(site.match)(page.id),
    )


def save(visit: Visit) -> Response:
    saved, taken = _site(visit), [site.name for site in visit.settings.sites]
    site = _typed(visit, saved, saved.name or visit.new_name(visit.text("name"), taken))
    if not site.match:
        raise InputError(visit.say("Say which addresses this rule reads."))
    with uploads.keeping(visit.reader.folder, visit.uploads("terms")[:1]) as terms:
        visit.save(replace(site, terms=terms or site.terms))
    return redirect("/admin/site", name=site.name, url=visit.text("sample") or None, done="saved")


def remove(visit: Visit) -> Response:
    revising.remove(visit.reader.folder, visit.version, "site", _site(visit).name)
    return redirect("/admin/sites", done="saved")


def terms(visit: Visit) -> Response:
    page = visit.page_number()
    start = (page - 1) * ROWS_A_PAGE
    rows = list(islice(visit.collection.readdb().terms(), start, start + ROWS_A_PAGE + 1))
    has_more = len(rows) > ROWS_A_PAGE and page < LAST_PAGE
    return visit.render("terms.html", rows=rows[:ROWS_A_PAGE], page=page, has_more=has_more)


def _site(visit: Visit) -> SiteSettings:
    """The rule that the address names; a blank one on the page for a new rule."""
    if visit.request.url.path == "/admin/site/new":
        return SiteSettings("", "")
    for site in visit.settings.sites:
        if site.name.strip() == visit.parameter("name"):
            return site
    raise HTTPException(404)


def _typed(visit: Visit, saved: SiteSettings, name: str) -> SiteSettings:
    names = [key.removeprefix("field-") for key in visit.form if key.startswith("field-")]
    typed = {field: visit.lines(f"field-{field}") for field in names}
    if visit.text("new_field"):
        typed[visit.text("new_field")] = visit.lines("new_paths")
    fields = {f: _spelt(paths, saved.fields.get(f, ())) for f, paths in typed.items() if paths}
    return replace(
        saved,
        name=saved.name or name,
        match=visit.text("match"),
        fields=fields,
        remove=_spelt(visit.lines("remove"), saved.remove),
        term_encoding=visit.text("term_encoding") or "utf-8",
        lists=ListSettings(
            visit.seeds("list_start", saved.lists.start),
            visit.text("list_entries") or None,
            visit.text("list_branches") or None,
        ),
        browser=tuple(part for part in ("lists", "entries") if visit.text(f"browser-{part}")),
        follow_links=bool(visit.text("follow_links")),
        **{key: visit.text(key) or None for key in _OPTIONAL_TEXTS},
    )


def _paths(paths: tuple[str, ...] | str) -> tuple[str, ...]:
    """A path a line, as the form shows them."""
    return tuple(
        p.replace("\n", " ").strip() for p in ((paths,) if isinstance(paths, str) else paths)
    )


def _spelt(typed: tuple[str, ...], saved: tuple[str, ...] | str) -> tuple[str, ...] | str:
    return saved if typed == _paths(saved) else typed


def _sample(visit: Visit, match: str) -> str:
    """A stored page that the rule is for, if one is soon found."""
    host, matches = match.split("//")[-1].split("/")[0], urls.glob(match)
    host = "" if "*" in host else host
    rows = visit.collection.readdb().queue("done", host=host, n=_SAMPLED_URLS) if match else []
    stored = [row for row in rows if row.segment and matches(row.url)]
    # A deep page is more typical of a site than its home page.
    return max(stored, key=lambda row: row.depth).url if stored else ""


_ACTIONS = {"save": save, "try": editor}
PAGES = [
    Page("/admin/sites", listing, {"learn": learn}),
    Page("/admin/site/new", editor, _ACTIONS),
    Page("/admin/site", editor, _ACTIONS | {"remove": remove}),
    Page("/admin/terms", terms),
]
