"""Which elements and attributes a sitemap may hold, in which order, with which values."""

from collections.abc import Mapping

from msgspec import Struct

from sitemapng.audit.values import Judge, anything, date, matching, number, one_of, url, words
from sitemapng.model import limits
from sitemapng.model.entry import CHANGEFREQS

MANY = 1 << 30


class Element(Struct, frozen=True):
    """One that holds either a value or children. The children stand in their order."""

    value: Judge | None = None
    children: Mapping[str, "Element"] = {}
    least: int = 0
    most: int = 1
    attributes: Mapping[str, Judge] = {}
    required_attributes: tuple[str, ...] = ()


_VIDEO = "video-value"
_NEWS = "news-value"
_TEXT = Element(anything)
_YES_OR_NO = matching(_VIDEO, "yes|Yes|YES|no|No|NO", "yes or no")
_SECONDS = number(_VIDEO, 1, limits.MAX_VIDEO_SECONDS)
_GENRE = "(PressRelease|Satire|Blog|OpEd|Opinion|UserGenerated)"
_TICKER = r"[^\W_]+:[^\W_]+"


def _allow_or_deny(pattern: str, wanted: str) -> Element:
    return Element(
        matching(_VIDEO, pattern, wanted),
        attributes={"relationship": one_of(_VIDEO, "allow", "deny")},
        required_attributes=("relationship",),
    )


_IMAGE_PARTS = {
    "image:loc": Element(url, least=1),
    "image:caption": _TEXT,
    "image:geo_location": _TEXT,
    "image:title": _TEXT,
    "image:license": Element(url),
}
_TV_SHOW_PARTS = {
    "video:show_title": Element(anything, least=1),
    "video:video_type": Element(
        one_of(_VIDEO, "full", "preview", "clip", "interview", "news", "other"), least=1
    ),
    "video:episode_title": _TEXT,
    "video:season_number": Element(number(_VIDEO, 1, None)),
    "video:episode_number": Element(number(_VIDEO, 1, None)),
    "video:premier_date": Element(date),
}
_VIDEO_PARTS = {
    "video:thumbnail_loc": Element(url, least=1),
    "video:title": Element(words(_VIDEO, limits.MAX_VIDEO_TITLE), least=1),
    "video:description": Element(words(_VIDEO, limits.MAX_VIDEO_DESCRIPTION), least=1),
    "video:content_loc": Element(url),
    "video:player_loc": Element(url, attributes={"allow_embed": _YES_OR_NO, "autoplay": anything}),
    "video:duration": Element(_SECONDS),
    "video:expiration_date": Element(date),
    "video:rating": Element(number(_VIDEO, 0, 5, whole=False)),
    "video:content_segment_loc": Element(url, most=MANY, attributes={"duration": _SECONDS}),
    "video:view_count": Element(number(_VIDEO, 0, None)),
    "video:publication_date": Element(date),
    "video:tag": Element(anything, most=limits.MAX_VIDEO_TAGS),
    "video:category": Element(words(_VIDEO, 256)),
    "video:family_friendly": Element(_YES_OR_NO),
    "video:restriction": _allow_or_deny("([A-Z]{2}( +[A-Z]{2})*)?", "countries such as DE AT"),
    "video:gallery_loc": Element(url, attributes={"title": anything}),
    "video:price": Element(
        anything,
        most=MANY,
        attributes={
            "currency": matching(_VIDEO, "[A-Z]{3}", "a currency such as EUR"),
            "type": one_of(_VIDEO, "purchase", "PURCHASE", "rent", "RENT"),
            "resolution": one_of(_VIDEO, "sd", "SD", "hd", "HD"),
        },
    ),
    "video:requires_subscription": Element(_YES_OR_NO),
    "video:uploader": Element(anything, attributes={"info": url}),
    "video:tvshow": Element(children=_TV_SHOW_PARTS),
    "video:platform": _allow_or_deny(
        "((web|mobile|tv)( (web|mobile|tv))*)?", "a list of web, mobile and tv"
    ),
    "video:live": Element(_YES_OR_NO),
    "video:id": Element(
        anything,
        most=MANY,
        attributes={
            "type": matching(_VIDEO, "(tms|rovi):(series|program)|freebase|url", "a kind of id")
        },
        required_attributes=("type",),
    ),
}
_PUBLICATION_PARTS = {
    "news:name": Element(words(_NEWS), least=1),
    "news:language": Element(
        matching(_NEWS, "[a-z]{2,3}|zh-cn|zh-tw", "a bare language, zh-cn or zh-tw"), least=1
    ),
}
_NEWS_PARTS = {
    "news:publication": Element(children=_PUBLICATION_PARTS, least=1),
    "news:access": Element(one_of(_NEWS, "Subscription", "Registration")),
    "news:genres": Element(matching(_NEWS, f"{_GENRE}(, *{_GENRE})*", "a list of known genres")),
    "news:publication_date": Element(date, least=1),
    "news:title": Element(words(_NEWS), least=1),
    "news:keywords": _TEXT,
    "news:stock_tickers": Element(
        matching(_NEWS, f"({_TICKER}(, *{_TICKER}){{0,4}})?", "up to five like NASDAQ:AMAT")
    ),
}
# The values of loc, lastmod and hreflang are judged where they are also used.
_LINK_ATTRIBUTES = {
    "href": url,
    "hreflang": anything,
    "rel": matching("hreflang-link", r"\s*[\w.:-]+(\s+[\w.:-]+)*\s*", "a list of words"),
} | dict.fromkeys(("media", "type", "title"), anything)

# These follow an entry's own elements, in any order.
EXTENSIONS = {
    "xhtml:link": Element(most=MANY, attributes=_LINK_ATTRIBUTES, required_attributes=("href",)),
    "image:image": Element(children=_IMAGE_PARTS, most=MANY),
    "video:video": Element(children=_VIDEO_PARTS, most=MANY),
    "news:news": Element(children=_NEWS_PARTS),
}
_SITEMAP_PARTS = {"loc": Element(anything, least=1), "lastmod": _TEXT}
_URL_PARTS = _SITEMAP_PARTS | {
    "changefreq": Element(one_of("changefreq", *CHANGEFREQS)),
    "priority": Element(number("priority", 0, 1, whole=False)),
}
ROOT = Element()
ENTRIES = {
    "sitemap": Element(children=_SITEMAP_PARTS),
    "url": Element(children=_URL_PARTS | EXTENSIONS),
}
# Extensions that search engines have published, and that have no rules here.
OTHER_NAMESPACES = (
    "{http://www.google.com/schemas/sitemap-mobile/1.0}",
    "{http://www.google.com/schemas/sitemap-pagemap/1.0}",
    "{http://www.google.com/geo/schemas/sitemap/1.0}",
    "{http://www.google.com/codesearch/schemas/sitemap/1.0}",
    "{http://www.baidu.com/schemas/sitemap-mobile/1/}",
)
