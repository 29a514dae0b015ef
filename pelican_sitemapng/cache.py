"""A page from Pelican's cache is not read again, so its includes are cached beside it."""

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from pelican.cache import FileStampDataCacher


def add_cached_includes(
    includes: dict[Hashable, tuple[str, ...]], paths: Iterable[str], settings: Mapping[str, Any]
) -> None:
    saves, loads = settings["CACHE_CONTENT"], settings["LOAD_CONTENT_CACHE"]
    if saves or loads:
        cache = FileStampDataCacher(settings, "sitemapng", saves, loads)
        for path in filter(os.path.isfile, paths):
            if files := includes.get(path) or cache.get_cached_data(path):
                includes[path] = files
                cache.cache_data(path, files)
        cache.save_cache()
