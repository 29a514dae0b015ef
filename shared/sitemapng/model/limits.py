"""Limits that others set, each with its source."""

# sitemaps.org, protocol 0.9. The limit on bytes holds for an index too.
MAX_URLS = 50_000
MAX_INDEX_ENTRIES = 50_000
MAX_BYTES = 52_428_800
MAX_URL_LENGTH = 2_047

# Google's image, video and news extensions.
MAX_IMAGES = 1_000
MAX_VIDEO_TITLE = 100
MAX_VIDEO_DESCRIPTION = 2_048
MAX_VIDEO_SECONDS = 28_800
MAX_VIDEO_UPLOADER = 255
MAX_VIDEO_TAGS = 32
MAX_NEWS_URLS = 1_000
MAX_NEWS_DAYS = 2
