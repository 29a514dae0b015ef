"""The HTML that the report and the HTML sitemap share."""

from pathlib import Path

from sitemapng.fields.elements import escape
from sitemapng.sitemaps.own_files import mark


def asset(name: str) -> str:
    return (Path(__file__).parent / "assets" / name).read_text(encoding="utf-8")


def page_start(name: str, title: str, language: str) -> str:
    """A page up to its heading. It needs no other file."""
    return (
        f'<!doctype html>\n<!--{mark(name)}-->\n<html lang="{escape(language)}">\n'
        '<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        # A list of links is no search result, and must not be listed by the next scan.
        '<meta name="robots" content="noindex">\n'
        f"<title>{escape(title)}</title>\n<style>\n{asset('page.css')}</style>\n"
        f"<h1>{escape(title)}</h1>\n"
    )
