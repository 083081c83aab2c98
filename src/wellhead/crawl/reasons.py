"""The fixed phrases that say why a URL is in its state. Fetching and extraction add their own."""

NEW = "not fetched yet"
DUE = "due for another visit"
FETCHING = "on a fetchlist"

INDEXED = "indexed"
LISTING = "read for its links"
REDIRECT = "redirect"

OFF_TOPIC = "off topic"
NOINDEX = "noindex"
ROBOTS = "robots.txt"
NO_SUCH_ENTRY = "no such entry"
GUARDED = "private address"

NO_SERVER = ("cannot connect", "host not found")
TEMPORARY_REDIRECT = "temporary redirect"
TIMED_OUT = "timed out"
REDIRECT_LOOP = "redirect loop"
TOO_MANY_REDIRECTS = "too many redirects"
PARSER_FAILED = "parser failed"
FETCHER_FAILED = "fetcher failed"
DAMAGED = "stored copy damaged"

REMOVED = "removed"
OUT_OF_SCOPE = "out of scope"
EXCLUDED = "excluded"
NOT_INCLUDED = "not included"
URL_FILTER = "URL filter"
FILE_TYPE = "not a page by its name"
TOO_LONG = "URL too long"
TOO_DEEP = "too deep"
TOO_FAR_OFF_TOPIC = "too far off topic"
REPEATING_PATH = "trap: repeating path"
ENDLESS = "trap: endless pages"
NOT_ASKED_FOR = "not asked for by the site rule"

# These follow from the settings alone, so they are decided again when the settings change.
BY_RULE = frozenset(
    {
        REMOVED,
        OUT_OF_SCOPE,
        EXCLUDED,
        NOT_INCLUDED,
        URL_FILTER,
        FILE_TYPE,
        TOO_LONG,
        TOO_DEEP,
        TOO_FAR_OFF_TOPIC,
        REPEATING_PATH,
        ENDLESS,
        NOT_ASKED_FOR,
        TOO_MANY_REDIRECTS,
    }
)
