"""The errors with which the admin page refuses a request."""

from sitemapng.model.problems import SitemapError


class Conflict(SitemapError):
    """The request is based on stale state."""


class FieldErrors(SitemapError):
    """Messages by the field of a form, such as `rules[0].priority`. "" is the whole form."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields
