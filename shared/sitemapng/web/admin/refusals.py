"""The ways in which the admin page says no."""

from sitemapng.model.problems import SitemapError


class Conflict(SitemapError):
    """The request rests on a state that has passed."""


class FieldErrors(SitemapError):
    """Messages by the field of a form, such as `rules[0].priority`. "" is the whole form."""

    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(fields.values()))
        self.fields = fields
