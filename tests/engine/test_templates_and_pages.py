"""Raw templates, as themes really write them, and pages that only look like one."""

import pytest

from sitemapng.model.reasons import Reason
from sitemapng.pages.non_pages import why_no_page


@pytest.mark.parametrize(
    "html",
    [
        b'<!-- Licence -->\n{% extends "base.html" %}{% block t %}<title>A</title>{% endblock %}',
        b"<!DOCTYPE html>\n<!-- A --><!-- B -->\n{# Note #}<html><title>A</title>",
        b'<!DOCTYPE html><html lang="{{ lang }}"><head></head><body>{% block a %}{% endblock %}',
    ],
)
def test_a_template_may_start_with_a_comment_or_a_doctype(html):
    assert why_no_page("overrides/main.html", html) == (Reason.NO_PAGE, "a raw template")


@pytest.mark.parametrize(
    "html",
    [
        b"<!-- A --><html><head></head><body><!-- B -->{% quoted %}",
        b'<!doctype html><html lang="{{ lang }}" ng-app><title>{{ title }}</title>',
    ],
)
def test_a_page_may_quote_a_template_or_fill_itself_in(html):
    assert why_no_page("a.html", html) is None
