"""The rules for hreflang links, images, videos and news that no grammar can state."""

from collections.abc import Iterable
from datetime import timedelta
from xml.etree.ElementTree import Element

from sitemapng.audit import iso
from sitemapng.audit.listed_urls import Listed
from sitemapng.audit.structure import Complain, Structure, faulty, quoted
from sitemapng.audit.value_rules import ValueFault, read_date, read_url
from sitemapng.fields.elements import value_of
from sitemapng.model import limits
from sitemapng.model.dates import Clock, format_time
from sitemapng.model.languages import X_DEFAULT, clean_language
from sitemapng.model.spellings import identities, identity

# Each usable entry, with its mention of a URL.
Mentions = Iterable[tuple[Element, Listed]]


def check_links(links: list[Element], mentions: Mentions, complain: Complain) -> None:
    """Judge all links of a batch, and give each mention its usable alternates."""
    usable = _read_links(links, complain)
    for entry, listed in mentions:
        own = entry.findall("xhtml:link")
        if not (pairs := [*filter(None, map(usable.get, own))]):
            continue
        # The first link of a code counts.
        urls = dict(reversed(pairs))
        pages = identities([*urls.values()])
        listed.alternates = [*dict.fromkeys(urls.values())]
        # Python's own hash will do, as it is compared within one run.
        listed.checksum = hash(frozenset(zip(urls, pages, strict=True)))
        targets = set(pages)
        if X_DEFAULT in urls and pages.count(identity(urls[X_DEFAULT])) == 1:
            listed.chooser = urls[X_DEFAULT]
        for link in filter(usable.__contains__, own) if len(urls) < len(pairs) else ():
            code, target = usable[link]
            if identity(target) != identity(urls[code]):
                targets.add(identity(target))
                message = f"hreflang {quoted(code)} is used for both {urls[code]} and {target}"
                complain("hreflang-conflict", message, link)
        if identity(listed.url) not in targets:
            complain("hreflang-self", "its hreflang links do not include the page itself", entry)
        if len(targets) > 1 and X_DEFAULT not in urls:
            complain("hreflang-default", "its hreflang links have no x-default", entry)


def check_images(mentions: Mentions, complain: Complain) -> None:
    for entry, _ in mentions:
        if len(entry) > limits.MAX_IMAGES < (count := len(entry.findall("image:image"))):
            complain("image-count", f"it has {count:,} images, which is too many", entry)


def check_videos(mentions: Mentions, clock: Clock, complain: Complain) -> None:
    for entry, listed in mentions:
        for video in entry.findall("video:video"):
            sources = [value_of(video, "video:content_loc"), value_of(video, "video:player_loc")]
            if sources == [None, None]:
                complain("video-source", "the video has no content_loc or player_loc", video)
            elif listed.url in sources:
                complain("video-source", "the video's URL is the same as the page's URL", video)
            expires = read_date(value_of(video, "video:expiration_date") or "")[0]
            if expires and expires < clock.stamp[: len(expires)]:
                complain("video-expired", f"the video expired on {expires}", video)


def check_news(mentions: Mentions, clock: Clock, complain: Complain) -> None:
    """Judge the articles, and mark their mentions as news."""
    oldest = format_time(clock.now - timedelta(days=limits.MAX_NEWS_DAYS))
    for entry, listed in mentions:
        for news in entry.findall("news:news"):
            listed.news = True
            if published := read_date(value_of(news, "news:publication_date") or "")[0]:
                if clock.is_future(published):
                    complain(
                        "date-future", f"the article's date {published} is in the future", news
                    )
                elif published < oldest[: len(published)]:
                    complain(
                        "news-old",
                        f"the article is from {published}, which is more than two days ago",
                        news,
                    )


def _read_links(links: list[Element], complain: Complain) -> dict[Element, tuple[str, str]]:
    """The code and the clean URL of each link that has both."""
    hrefs = [link.get("href") for link in links]
    read = {href: read_url(href or "") for href in set(hrefs)}
    urls = [read[href][0] for href in hrefs]
    for link, fault in faulty(links, hrefs, lambda href: read[href][1]):
        Structure(complain).judge_attribute(link, "href", fault)
    texts = [link.get("hreflang") for link in links]
    codes = {text: _read_code(text) for text in set(texts) if text is not None}
    for link, fault in faulty(links, texts, lambda text: codes[text][1]):
        complain(*fault, link)
    for link in [
        link
        for link, text in zip(links, texts, strict=True)
        if text is None or link.get("rel") != "alternate"
    ]:
        if "hreflang" in link.attrib:
            complain("hreflang-link", '<xhtml:link> lacks rel="alternate"', link)
        # A link to a mobile page or another format has no language.
        elif not link.attrib.keys() & {"media", "type"}:
            complain("hreflang-link", "<xhtml:link> has no hreflang", link)
    return {
        link: (codes[text][0], url)
        for link, text, url in zip(links, texts, urls, strict=True)
        if url and text is not None
    }


def _read_code(text: str) -> tuple[str, ValueFault]:
    try:
        code = clean_language(text)
    except ValueError:
        code = ""
    if not text.isascii() or code.lower() != text.lower() or not code:
        return code or text, ("hreflang-code", f"hreflang {quoted(text)} is not a language code")
    language, *rest = code.split("-")
    if code != X_DEFAULT and language not in iso.LANGUAGES:
        return code, ("hreflang-unknown", f"'{language}' is not the two-letter code of a language")
    # A script has four letters, and a region such as 419 has three digits.
    if rest and len(rest[-1]) < 4 and rest[-1] not in iso.REGIONS:
        message = f"'{rest[-1]}' in '{text}' is not the two-letter code of a country"
        return code, ("hreflang-unknown", message)
    return code, None
