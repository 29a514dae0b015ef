"""Every finding's code, with its severity and its fix. The codes are stable."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


class FindingRule(Struct, frozen=True):
    severity: Severity
    cure: str


_ERRORS = {
    # Files that cannot be read.
    "no-sitemap": "Build the sitemap first, or pass the path of its file.",
    "file-missing": "Publish the file, or remove the line that names it.",
    "unreadable": "Make the file readable to everyone, then check again.",
    "html-page": "Serve the sitemap itself at this address, not a fallback page or a login page.",
    "not-a-sitemap": "Write a <urlset>, a <sitemapindex>, or one URL on each line.",
    "gzip": "Compress and upload the file again.",
    "encoding": "Save the file as UTF-8, and declare no other encoding.",
    "malformed": "Start the file with <?xml, close every element, and write & as &amp;.",
    "doctype": "Remove the DOCTYPE, and write out the text of its entities.",
    "too-large": "Split the file into files of at most 50 MiB, and list them in an index.",
    "too-many-files": "Use fewer files, with more URLs in each.",
    "too-deep": "List all the sitemaps in a single index.",
    "index-loop": "Remove this entry from the index.",
    "redirected-away": "Check the address that it redirects to, or pass --allow-host.",
    # Structure.
    "namespace": 'Add xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" to the root element.',
    "empty": "List at least one URL, or publish no file.",
    "too-many-urls": (
        "Split the file into files of at most 50,000 entries, and list them in an index."
    ),
    "index-nested": (
        "List the inner index's files in the outer index, or name both indexes in robots.txt."
    ),
    "element-missing": "Add the element.",
    "element-unknown": "Correct its name or namespace, or remove it.",
    "element-repeated": "Remove the extra elements.",
    "element-order": "Move the element. The sitemap schemas require a fixed order.",
    "attribute": "Correct the attribute.",
    "stray-text": "Remove the text, or put it in its element.",
    # Values.
    "url-relative": "Write the full URL, starting with https://.",
    "url-invalid": "Write a full http(s) URL of under 2,048 characters.",
    "url-unencoded": "Percent-encode the character: a space is %20, and % is %25.",
    "out-of-scope": (
        "Move the URL to the sitemap of its own site. If it belongs here, pass --base-url."
    ),
    "date-format": (
        "Write the date as 2024-05-01, or with a time and a time zone as 2024-05-01T09:30:00Z."
    ),
    "changefreq": "Use always, hourly, daily, weekly, monthly, yearly or never, or leave it out.",
    "priority": "Use a number from 0.0 to 1.0, or leave it out.",
    # Extensions.
    "hreflang-link": 'Write <xhtml:link rel="alternate" hreflang="..." href="..."/>.',
    "hreflang-code": (
        "Use a language code with an optional script and region, such as de, pt-BR or zh-Hant."
    ),
    "hreflang-conflict": "Use each hreflang code for one URL only.",
    "hreflang-self": "Add an hreflang link to the page itself, with its own language.",
    "hreflang-return": "Give every version of the page the same set of hreflang links.",
    "image-count": "List at most 1,000 images for a URL.",
    "video-source": "Give the video's file as content_loc, or its player as player_loc.",
    "video-value": "Correct the value.",
    "news-count": "Split the file into files of at most 1,000 articles.",
    "news-value": "Correct the value.",
    # Pages.
    "page-missing": "Remove the URL, or restore the page.",
    "page-redirect": "List the address that it redirects to instead.",
    "page-noindex": "Remove the URL from the sitemap, or remove noindex from the page.",
    "page-disallowed": "Remove the URL from the sitemap, or remove the rule from robots.txt.",
    "page-not-canonical": "List the canonical URL instead, or correct the page's canonical link.",
}
_WARNINGS = {
    "other-host": "Pass --allow-host to check the file too.",
    "sitemap-disallowed": "Add the Allow line to robots.txt, or remove the rule that bars it.",
    "rule-skipped": "Simplify the rule, or make sure that it affects no listed page.",
    "url-non-ascii": "Percent-encode the path as UTF-8, and write the host in Punycode.",
    "url-fragment": "Remove the # and what follows it.",
    "url-local": "Build the site with its public URL, not the URL of a development server.",
    "duplicate": "List the URL only once.",
    "date-seconds": "Add the seconds, as in 2024-05-01T09:30:00+02:00.",
    "date-future": "Use the date of the page's last change, or leave the date out.",
    "date-placeholder": "If the real date is not known, leave the date out.",
    "dates-alike": (
        "If this is the build time, use each page's own date instead, or leave the dates out."
    ),
    "hreflang-unknown": (
        "Use ISO 639-1 and ISO 3166-1 codes, such as ja and en-GB instead of jp and en-UK."
    ),
    "hreflang-differs": "Give every version of the page the same set of hreflang links.",
    "hreflang-unlisted": "List that page too, or remove the hreflang links to it.",
    "news-old": "Remove <news:news> from articles that are more than two days old.",
    "page-absent": "Build the site again. If something else serves the URL, skip it with --ignore.",
    "page-none": "Remove the URL. If there should be a page at it, fix the build.",
    "page-spelling": (
        "Write the URL and the canonical link the way your host serves the page. If sitemapng "
        "writes the sitemap, set url_style."
    ),
    "page-error": "Remove the URL.",
    "page-unreachable": "Check again later. If it still fails, fix the page or remove the URL.",
    "page-limit": "Raise --max-pages.",
}
_NOTES = {
    "sitemap-elsewhere": (
        "If nothing else serves that sitemap, remove the line. To fetch and check it, pass "
        "--allow-host."
    ),
    "sitemap-unannounced": "Add the file to the index or to robots.txt, or delete it.",
    "dates-missing": (
        "Give each page the date of its last change, so that crawlers know when to return."
    ),
    "home-unlisted": "List the home page, unless it redirects or you left it out on purpose.",
    "extension-unchecked": (
        "No change is needed if a search engine that you care about reads this extension."
    ),
    "hreflang-default": "Add an x-default link, for readers of other languages.",
    "video-expired": "Remove the video, or its expiration date.",
    "url-mixed-case": "Give the page's file a name in lower case.",
    "page-unlisted": "List the page or mark it noindex, unless you left it out on purpose.",
    "pages-elsewhere": (
        "No change is needed if something else serves these URLs. To treat them as errors, pass "
        "--pages."
    ),
    "site-hidden": (
        "No change is needed for a preview or an old version, but do not deploy this build as the "
        "real site."
    ),
}

RULES = {
    code: FindingRule(severity, cure)
    for severity, cures in zip(SEVERITIES, (_ERRORS, _WARNINGS, _NOTES), strict=True)
    for code, cure in cures.items()
}
