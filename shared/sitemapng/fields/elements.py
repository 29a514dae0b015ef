"""Each field's XML: how a column of clean values is written, and how one `url` is read back."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any
from xml.etree.ElementTree import Element

from msgspec import Struct
from msgspec.structs import astuple

from sitemapng.model.entry import News, Video

_VIDEO_TAGS = {
    "thumbnail_url": "thumbnail_loc",
    "content_url": "content_loc",
    "player_url": "player_loc",
    "tags": "tag",
}


class Xml(Struct, frozen=True):
    """A field's place in a `url` element."""

    # Returns the XML of each row, which is empty where the row has no value.
    write: Callable[[Sequence[Any]], Sequence[str]]
    # Returns the value as a row could give it. In a `url`, a tag is `priority` or `image:loc`.
    read: Callable[[Element], Any]
    # The prefix and the URI of its extension.
    namespace: tuple[str, str] | None = None


def element(tag: str, namespace: tuple[str, str] | None = None) -> Xml:
    """For a field that is one element with text, such as `<priority>0.5</priority>`."""

    def write(values: Sequence[object]) -> Sequence[str]:
        elements = {value: f"<{tag}>{escape(str(value))}</{tag}>" for value in set(values)}
        return list(map((elements | {None: ""}).__getitem__, values))

    return Xml(write, lambda url: value_of(url, tag), namespace)


def value_of(parent: Element, tag: str) -> str | None:
    """The trimmed text of the first child with that tag."""
    text = parent.findtext(tag)
    return text and text.strip()


def escape(text: str) -> str:
    return (
        text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace('"', "&quot;")
        .replace("'", "&apos;")
    )


def escaped_urls(texts: Sequence[str]) -> Sequence[str]:
    """Clean URLs hold no other characters that need escaping, and our markup holds neither."""
    if "&" not in (joined := "".join(texts)) and "'" not in joined:
        return texts
    return [text.replace("&", "&amp;").replace("'", "&apos;") for text in texts]


def _dates(dates: Sequence[str | None]) -> Sequence[str]:
    return [f"<lastmod>{date}</lastmod>" if date else "" for date in dates]


def _links(sets: Sequence[dict[str, str] | None]) -> Sequence[str]:
    # A page's translations are adjacent, and share one hreflang set.
    rendered, last, xml = [], None, ""
    for own in sets:
        if own != last:
            last, xml = own, ""
            for code, url in own.items() if own else ():
                xml += f'\n\t<xhtml:link rel="alternate" hreflang="{code}" href="{url}"/>'
        rendered.append(xml)
    return escaped_urls(rendered)


def _images(lists: Sequence[tuple[str, ...]]) -> Sequence[str]:
    start, end = "\n\t<image:image><image:loc>", "</image:loc></image:image>"
    between = (end + start).join
    return escaped_urls([f"{start}{between(own)}{end}" if own else "" for own in lists])


def _videos(lists: Sequence[tuple[Video, ...]]) -> Sequence[str]:
    # The struct's fields stand in the order that the schema demands.
    columns = zip(*map(astuple, chain.from_iterable(lists)), strict=True)
    parts = [
        map({value: _video_part(field, value) for value in set(own)}.__getitem__, own)
        for field, own in zip(Video.__struct_fields__, columns, strict=False)
    ]
    videos = map("\n\t<video:video>{}</video:video>".format, map("".join, zip(*parts, strict=True)))
    return ["".join(islice(videos, len(own))) for own in lists]


def _video_part(field: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple):
        return "".join([_video_part(field, item) for item in value])
    tag, attribute = _VIDEO_TAGS.get(field, field), ""
    text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
    if field in ("restriction", "platform"):
        relationship, _, text = text.partition(" ")
        attribute = f' relationship="{relationship}"'
    return f"<video:{tag}{attribute}>{escape(text)}</video:{tag}>"


def _news_element(news: News) -> str:
    return (
        f"\n\t<news:news><news:publication><news:name>{escape(news.publication)}</news:name>"
        f"<news:language>{news.language}</news:language></news:publication>"
        f"<news:publication_date>{news.date}</news:publication_date>"
        f"<news:title>{escape(news.title)}</news:title></news:news>"
    )


def alternates_of(url: Element) -> dict[str, str]:
    return {
        code: href.strip()
        for link in url.findall("xhtml:link")
        if (code := link.get("hreflang")) and (href := link.get("href"))
    }


def images_of(url: Element) -> list[str]:
    return [image.findtext("image:loc", "").strip() for image in url.findall("image:image")]


def videos_of(url: Element) -> list[dict[str, Any]]:
    return list(map(_video_of, url.findall("video:video")))


def _video_of(video: Element) -> dict[str, Any]:
    tags = {field: f"video:{_VIDEO_TAGS.get(field, field)}" for field in Video.__struct_fields__}
    fields: dict[str, Any] = {field: value_of(video, tag) for field, tag in tags.items()}
    fields["tags"] = [(tag.text or "").strip() for tag in video.findall("video:tag")]
    for field in ("restriction", "platform"):
        for rule in video.findall(tags[field]):
            fields[field] = f"{rule.get('relationship', '')} {(rule.text or '').strip()}"
    return fields


def _news_of(url: Element) -> dict[str, Any]:
    fields = {}
    for news in url.findall("news:news"):
        fields["date"] = value_of(news, "news:publication_date")
        fields["title"] = value_of(news, "news:title")
        for publication in news.findall("news:publication"):
            fields["publication"] = value_of(publication, "news:name")
            fields["language"] = value_of(publication, "news:language")
    return fields


LASTMOD = Xml(_dates, lambda url: value_of(url, "lastmod"))
ALTERNATES = Xml(_links, alternates_of, ("xhtml", "http://www.w3.org/1999/xhtml"))
IMAGES = Xml(_images, images_of, ("image", "http://www.google.com/schemas/sitemap-image/1.1"))
VIDEOS = Xml(_videos, videos_of, ("video", "http://www.google.com/schemas/sitemap-video/1.1"))
NEWS = Xml(
    lambda stories: [_news_element(story) if story else "" for story in stories],
    _news_of,
    ("news", "http://www.google.com/schemas/sitemap-news/0.9"),
)
