-- The web DB. `urls` and `pages` have their columns in the order of the rows in rows.py.
-- States: 0 waiting, 1 processing, 2 done, 3 discarded, 4 error. Kind 5 is a sitemap or feed.

CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT OR IGNORE INTO meta VALUES ('revision', 0), ('shown', 0), ('link_changes', 0);

-- How much of each segment's journal has been folded in; `closed` is 1 once there can be no
-- more, and 2 once `merge` can do without the segment.
CREATE TABLE IF NOT EXISTS segments (
    name TEXT PRIMARY KEY, folded INTEGER NOT NULL, closed INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS urls (
    key INTEGER PRIMARY KEY, url TEXT NOT NULL, host TEXT NOT NULL, kind INTEGER NOT NULL,
    priority REAL NOT NULL, state INTEGER NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL,
    seed INTEGER, parent INTEGER, anchor TEXT, site TEXT, depth INTEGER, drift INTEGER,
    hops INTEGER, repeats INTEGER, parent_skeleton INTEGER, due REAL, interval_seconds REAL,
    tries INTEGER, fetched_at REAL, etag TEXT, last_modified TEXT, target TEXT, history BLOB
);
CREATE INDEX IF NOT EXISTS urls_queue ON urls (state, host, priority DESC);
CREATE INDEX IF NOT EXISTS urls_due ON urls (state, due) WHERE due IS NOT NULL AND state > 1;
CREATE INDEX IF NOT EXISTS urls_reasons ON urls (state, reason) WHERE state > 1;
CREATE INDEX IF NOT EXISTS urls_seeds ON urls (seed) WHERE seed > 0;
CREATE INDEX IF NOT EXISTS urls_redirects ON urls (target) WHERE target IS NOT NULL;

-- Every URL that ever had a page. `segment` is NULL once the page is gone.
CREATE TABLE IF NOT EXISTS pages (
    key INTEGER PRIMARY KEY, first_crawled REAL, changed_at REAL, shown INTEGER NOT NULL,
    revision INTEGER, first_revision INTEGER, title TEXT, digest INTEGER, stamp INTEGER,
    refusal TEXT, canonical TEXT, rule TEXT, unmatched TEXT, judgement BLOB,
    segment TEXT, serial INTEGER, raw_offset INTEGER, raw_length INTEGER,
    parsed_offset INTEGER, parsed_length INTEGER, signature BLOB
);
CREATE INDEX IF NOT EXISTS pages_revision ON pages (revision);
CREATE INDEX IF NOT EXISTS pages_digest ON pages (digest);
CREATE INDEX IF NOT EXISTS pages_rule ON pages (rule, changed_at) WHERE rule IS NOT NULL;

-- One blob of keys a page: six times faster to write than a row a link.
CREATE TABLE IF NOT EXISTS links (
    number INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, targets BLOB NOT NULL, anchors BLOB
);
CREATE TABLE IF NOT EXISTS scores (key INTEGER PRIMARY KEY, pagerank REAL NOT NULL);
CREATE TABLE IF NOT EXISTS copies (key INTEGER PRIMARY KEY, original INTEGER NOT NULL);
CREATE INDEX IF NOT EXISTS copies_original ON copies (original);

CREATE TABLE IF NOT EXISTS relevance (
    key INTEGER, topic TEXT, score REAL NOT NULL, PRIMARY KEY (key, topic)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS relevance_order ON relevance (topic, score);

-- How many pages on a topic each hub page and each host led to.
CREATE TABLE IF NOT EXISTS leads (
    topic TEXT, is_host INTEGER, url TEXT, pages INTEGER NOT NULL, PRIMARY KEY (topic, is_host, url)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS leads_order ON leads (topic, is_host, pages);

-- The folders of the seeds, and of where seeds redirected: what the scope is measured from.
CREATE TABLE IF NOT EXISTS roots (url TEXT PRIMARY KEY, named INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS robots (origin TEXT PRIMARY KEY, text TEXT, fetched_at REAL);
CREATE TABLE IF NOT EXISTS troubles (
    host TEXT PRIMARY KEY, reason TEXT, detail TEXT, at REAL, not_before REAL
) WITHOUT ROWID;

-- Round 0 holds the user's terms; later rounds were suggested by `source`.
CREATE TABLE IF NOT EXISTS terms (term TEXT PRIMARY KEY, round INTEGER NOT NULL, source TEXT);
CREATE TABLE IF NOT EXISTS lookups (
    term TEXT, site TEXT, kind INTEGER, key INTEGER NOT NULL, PRIMARY KEY (term, site, kind)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS lookups_key ON lookups (key);

-- Running counts, so that status costs the same at any size.
CREATE TABLE IF NOT EXISTS reasons (
    state INTEGER, reason TEXT, count INTEGER NOT NULL, PRIMARY KEY (state, reason)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hosts (
    host TEXT PRIMARY KEY, waiting INTEGER, processing INTEGER, done INTEGER, discarded INTEGER,
    error INTEGER
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS hosts_size ON hosts (waiting + processing + done + error);
