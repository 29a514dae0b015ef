"""True sitemaps for MkDocs, Pelican and any other site."""

from sitemapng.config import Config, Settings, load_config, parse_config
from sitemapng.contracts import Context, Listing, Provider, Transform, Writer
from sitemapng.files.buckets import BucketFile, BucketWriter
from sitemapng.files.fileset import FileSet, MemoryFileSet
from sitemapng.files.run import Run
from sitemapng.files.staged import StagedFileSet
from sitemapng.model.entry import Entry, News, Video
from sitemapng.model.marker import sitemap
from sitemapng.model.problems import Problem, Problems, SitemapError
from sitemapng.pipeline import Export, Pipeline

__all__ = [
    "BucketFile",
    "BucketWriter",
    "Config",
    "Context",
    "Entry",
    "Export",
    "FileSet",
    "Listing",
    "MemoryFileSet",
    "News",
    "Pipeline",
    "Problem",
    "Problems",
    "Provider",
    "Run",
    "Settings",
    "SitemapError",
    "StagedFileSet",
    "Transform",
    "Video",
    "Writer",
    "load_config",
    "parse_config",
    "sitemap",
]
