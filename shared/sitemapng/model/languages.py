"""hreflang codes, and the set that each translation of a page lists."""

import re
from collections.abc import Mapping

X_DEFAULT = "x-default"
_CODE = re.compile(r"([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?", re.A)


def clean_language(value: object) -> str:
    """`pt_br` becomes `pt-BR`: language, optional script, optional region."""
    text = str(value).strip().lower().replace("_", "-")
    if text == X_DEFAULT:
        return text
    if not (match := _CODE.fullmatch(text)):
        raise ValueError("must be a language code such as de or pt-BR")
    language, script, region = match.groups("")
    return "-".join(filter(None, (language, script.title(), region.upper())))


def hreflang_set(urls: Mapping[str, str], default_language: str | None) -> dict[str, str] | None:
    """The alternates of one page, with `x-default`; None if it has no other version."""
    if len(set(urls.values())) < 2:
        return None
    languages = sorted(urls.keys() - {X_DEFAULT})
    ranked = (
        X_DEFAULT,
        default_language,
        *(code for code in languages if code.partition("-")[0] == "en"),
        *languages,
    )
    fallback = next(urls[code] for code in ranked if code is not None and code in urls)
    return {code: urls[code] for code in languages} | {X_DEFAULT: fallback}
