"""True sitemaps for MkDocs, Pelican and any other site."""

from sitemapng.config import Config, load_config, parse_config
from sitemapng.contracts import Context, Listing, Provider, Transform, Writer
from sitemapng.markup.buckets import BucketFile, BucketWriter
from sitemapng.model.entry import Entry, News, Video
from sitemapng.model.marker import sitemap
from sitemapng.model.options import Settings
from sitemapng.model.problems import Problem, Problems, SitemapError
from sitemapng.pipeline import Pipeline
from sitemapng.publish.export import Export
from sitemapng.publish.staged import StagedFileSet
from sitemapng.storage.fileset import FileSet, MemoryFileSet
from sitemapng.storage.run import Run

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
