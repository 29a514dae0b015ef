"""Which elements and attributes a sitemap may hold, in which order, with which values."""

from collections.abc import Mapping

from msgspec import Struct

from sitemapng.audit.value_rules import Judge, anything, date, matching, number, one_of, url, words
from sitemapng.model import limits
from sitemapng.model.entry import CHANGEFREQS

MANY = 1 << 30


class ElementRule(Struct, frozen=True):
    """An element that holds either a value or children. The children stand in their order."""

    value: Judge | None = None
    children: Mapping[str, "ElementRule"] = {}
    least: int = 0
    most: int = 1
    attributes: Mapping[str, Judge] = {}
    required_attributes: tuple[str, ...] = ()


_VIDEO = "video-value"
_NEWS = "news-value"
_TEXT = ElementRule(anything)
_YES_OR_NO = matching(_VIDEO, "yes|Yes|YES|no|No|NO", "yes or no")
_SECONDS = number(_VIDEO, 1, limits.MAX_VIDEO_SECONDS)
_GENRE = "(PressRelease|Satire|Blog|OpEd|Opinion|UserGenerated)"
_TICKER = r"[^\W_]+:[^\W_]+"


def _allow_or_deny(pattern: str, wanted: str) -> ElementRule:
    return ElementRule(
        matching(_VIDEO, pattern, wanted),
        attributes={"relationship": one_of(_VIDEO, "allow", "deny")},
        required_attributes=("relationship",),
    )


_IMAGE_PARTS = {
    "image:loc": ElementRule(url, least=1),
    "image:caption": _TEXT,
    "image:geo_location": _TEXT,
    "image:title": _TEXT,
    "image:license": ElementRule(url),
}
_TV_SHOW_PARTS = {
    "video:show_title": ElementRule(anything, least=1),
    "video:video_type": ElementRule(
        one_of(_VIDEO, "full", "preview", "clip", "interview", "news", "other"), least=1
    ),
    "video:episode_title": _TEXT,
    "video:season_number": ElementRule(number(_VIDEO, 1, None)),
    "video:episode_number": ElementRule(number(_VIDEO, 1, None)),
    "video:premier_date": ElementRule(date),
}
_VIDEO_PARTS = {
    "video:thumbnail_loc": ElementRule(url, least=1),
    "video:title": ElementRule(words(_VIDEO, limits.MAX_VIDEO_TITLE), least=1),
    "video:description": ElementRule(words(_VIDEO, limits.MAX_VIDEO_DESCRIPTION), least=1),
    "video:content_loc": ElementRule(url),
    "video:player_loc": ElementRule(
        url, attributes={"allow_embed": _YES_OR_NO, "autoplay": anything}
    ),
    "video:duration": ElementRule(_SECONDS),
    "video:expiration_date": ElementRule(date),
    "video:rating": ElementRule(number(_VIDEO, 0, 5, whole=False)),
    "video:content_segment_loc": ElementRule(url, most=MANY, attributes={"duration": _SECONDS}),
    "video:view_count": ElementRule(number(_VIDEO, 0, None)),
    "video:publication_date": ElementRule(date),
    "video:tag": ElementRule(anything, most=limits.MAX_VIDEO_TAGS),
    "video:category": ElementRule(words(_VIDEO, 256)),
    "video:family_friendly": ElementRule(_YES_OR_NO),
    "video:restriction": _allow_or_deny(
        "([A-Z]{2}( +[A-Z]{2})*)?", "a list of country codes such as DE AT"
    ),
    "video:gallery_loc": ElementRule(url, attributes={"title": anything}),
    "video:price": ElementRule(
        anything,
        most=MANY,
        attributes={
            "currency": matching(_VIDEO, "[A-Z]{3}", "a currency code such as EUR"),
            "type": one_of(_VIDEO, "purchase", "PURCHASE", "rent", "RENT"),
            "resolution": one_of(_VIDEO, "sd", "SD", "hd", "HD"),
        },
    ),
    "video:requires_subscription": ElementRule(_YES_OR_NO),
    "video:uploader": ElementRule(anything, attributes={"info": url}),
    "video:tvshow": ElementRule(children=_TV_SHOW_PARTS),
    "video:platform": _allow_or_deny(
        "((web|mobile|tv)( (web|mobile|tv))*)?", "a list of web, mobile and tv"
    ),
    "video:live": ElementRule(_YES_OR_NO),
    "video:id": ElementRule(
        anything,
        most=MANY,
        attributes={
            "type": matching(
                _VIDEO, "(tms|rovi):(series|program)|freebase|url", "a known type of id"
            )
        },
        required_attributes=("type",),
    ),
}
_PUBLICATION_PARTS = {
    "news:name": ElementRule(words(_NEWS), least=1),
    "news:language": ElementRule(
        matching(
            _NEWS, "[a-z]{2,3}|zh-cn|zh-tw", "a language code without a region, or zh-cn or zh-tw"
        ),
        least=1,
    ),
}
_NEWS_PARTS = {
    "news:publication": ElementRule(children=_PUBLICATION_PARTS, least=1),
    "news:access": ElementRule(one_of(_NEWS, "Subscription", "Registration")),
    "news:genres": ElementRule(
        matching(_NEWS, f"{_GENRE}(, *{_GENRE})*", "a list of known genres")
    ),
    "news:publication_date": ElementRule(date, least=1),
    "news:title": ElementRule(words(_NEWS), least=1),
    "news:keywords": _TEXT,
    "news:stock_tickers": ElementRule(
        matching(
            _NEWS,
            f"({_TICKER}(, *{_TICKER}){{0,4}})?",
            "a list of up to five stock tickers such as NASDAQ:AMAT",
        )
    ),
}
# The values of loc, lastmod, href and hreflang are judged where they are also used.
_LINK_ATTRIBUTES = {
    "href": anything,
    "hreflang": anything,
    "rel": matching("hreflang-link", r"\s*[\w.:-]+(\s+[\w.:-]+)*\s*", "a list of words"),
} | dict.fromkeys(("media", "type", "title"), anything)

# These follow an entry's own elements, in any order.
EXTENSIONS = {
    "xhtml:link": ElementRule(
        most=MANY, attributes=_LINK_ATTRIBUTES, required_attributes=("href",)
    ),
    "image:image": ElementRule(children=_IMAGE_PARTS, most=MANY),
    "video:video": ElementRule(children=_VIDEO_PARTS, most=MANY),
    "news:news": ElementRule(children=_NEWS_PARTS),
}
_SITEMAP_PARTS = {"loc": ElementRule(anything, least=1), "lastmod": _TEXT}
_URL_PARTS = _SITEMAP_PARTS | {
    "changefreq": ElementRule(one_of("changefreq", *CHANGEFREQS)),
    "priority": ElementRule(number("priority", 0, 1, whole=False)),
}
ROOT = ElementRule()
ENTRIES = {
    "sitemap": ElementRule(children=_SITEMAP_PARTS),
    "url": ElementRule(children=_URL_PARTS | EXTENSIONS),
}
# Extensions that search engines have published, and that have no rules here.
OTHER_NAMESPACES = (
    "{http://www.google.com/schemas/sitemap-mobile/1.0}",
    "{http://www.google.com/schemas/sitemap-pagemap/1.0}",
    "{http://www.google.com/geo/schemas/sitemap/1.0}",
    "{http://www.google.com/codesearch/schemas/sitemap/1.0}",
    "{http://www.baidu.com/schemas/sitemap-mobile/1/}",
)
