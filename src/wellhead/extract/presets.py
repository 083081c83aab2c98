"""Rules for site software that many sites share. A site's own settings override them."""

from wellhead.settings.site import ListSettings, SiteSettings

PRESETS = {
    "mediawiki": SiteSettings(
        name="MediaWiki",
        match="*",
        fields={
            "title": ("css:h1#firstHeading", "css:h1.firstHeading"),
            "abstract": (
                "(//div[contains(@class, 'mw-parser-output')]/p[normalize-space()])[1]",
                "(//div[contains(@class, 'mw-parser-output')]/section/p[normalize-space()])[1]",
                "(//div[@id='mw-content-text']/p[normalize-space()])[1]",
            ),
            "text": ("css:#mw-content-text", "css:#bodyContent"),
            "modified": ("css:#footer-info-lastmod", "css:#lastmod"),
        },
        remove=(
            "css:.mw-editsection, .editsection, sup.reference, .mw-cite-backlink, .mw-jump-link",
            "css:#toc, .toc, .navbox, .ambox, .noprint, .printfooter, #catlinks, #coordinates",
        ),
        missing="css:.noarticletext",
        suggest_path="[1]",
        lists=ListSettings(
            entries="css:#mw-pages li a, .mw-allpages-chunk a",
            branches="css:#mw-subcategories a, #mw-pages > a, .mw-allpages-nav a",
        ),
    ),
}
