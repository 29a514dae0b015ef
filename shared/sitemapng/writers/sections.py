"""The files of one section: by ranges of ids, or by a hash of the URL. Workers render them."""

from collections.abc import Iterable, Iterator, Sequence

from sitemapng.contracts import Listing
from sitemapng.markup.buckets import BucketWriter
from sitemapng.markup.sitemap_xml import urlset_of
from sitemapng.model import limits
from sitemapng.model.batch import Batch
from sitemapng.model.problems import SitemapError
from sitemapng.storage.entry_spool import SPARSE_IDS_ADVICE
from sitemapng.storage.fileset import FileSet, MemoryFileSet, gzipped
from sitemapng.storage.view import EntryView, FileContent
from sitemapng.storage.workers import in_parallel

# Ids are too sparse when they make many files with next to nothing in each.
_MANY_BUCKETS = 32
_FEW_IDS_IN_A_BUCKET = 4
# Small buckets are rendered several at a time.
_IDS_IN_A_TASK = 9_000

# A file's name and its newest date.
Part = tuple[str, str | None]


class _Handover(MemoryFileSet):
    """Keeps each file as it was made. A copy would double a worker's memory."""

    def __init__(self) -> None:
        super().__init__()
        self.contents: dict[str, FileContent] = {}

    def write(self, name: str, content: FileContent) -> None:
        self.contents[name] = gzipped(content) if name.endswith(".gz") else content


def write_section(
    listing: Listing, section: str, prefix: str, files: FileSet, styles: Sequence[str]
) -> Iterator[Part]:
    run, target = listing.run, (prefix, files, styles)
    numbered, languages = run.entries([section], ids=True), len(run.languages_of_ids(section))
    per_id = min(languages or 1, listing.config.max_urls)
    buckets = len(numbered.id_ranges(BucketWriter.bucket_size_for(per_id)))
    most = max(_MANY_BUCKETS, len(numbered) // (per_id * _FEW_IDS_IN_A_BUCKET))
    if buckets <= min(most, limits.MAX_INDEX_ENTRIES):
        yield from _write_shards(listing, run.entries([section], ids=False), *target)
        yield from _write_buckets(listing, section, per_id, *target)
    elif languages > 1:
        # These ids pair translations, so the user cannot leave them out: bar codes, or hashes.
        with run.without_ids([section]) as entries:
            yield from _write_shards(listing, entries, *target)
    else:
        raise SitemapError(
            f"the ids of section '{section}' are so far apart that its {len(numbered):,} URLs "
            f"would need about {buckets:,} files. {SPARSE_IDS_ADVICE}"
        )


def _write_shards(
    listing: Listing, entries: EntryView, prefix: str, files: FileSet, styles: Sequence[str]
) -> Iterator[Part]:
    def name(bits: str) -> str:
        return ".".join(filter(None, (prefix, bits, "xml.gz" if listing.config.gzip else "xml")))

    def render(bits: str, batches: Iterable[Batch]) -> FileContent:
        return urlset_of(name(bits), batches, styles)

    def pack(content: FileContent) -> FileContent:
        return gzipped(content) if listing.config.gzip else content

    for bits, newest, content in entries.shards(render, listing.config.max_urls, pack):
        _store(files, name(bits), content)
        del content  # Or two files would be in memory while the next one arrives.
        yield name(bits), newest


def _write_buckets(
    listing: Listing,
    section: str,
    languages: int,
    prefix: str,
    files: FileSet,
    styles: Sequence[str],
) -> Iterator[Part]:
    config, entries = listing.config, listing.run.entries([section], ids=True)

    def render(ids: range) -> list[tuple[Part, FileContent]]:
        made = _Handover()
        writer = BucketWriter(
            made,
            prefix,
            languages=languages,
            gzip=config.gzip,
            stylesheets=styles,
            max_urls=config.max_urls,
        )
        try:
            for batch in entries.with_ids_in(ids):
                writer.add_batch(batch)
        except ValueError as error:
            raise SitemapError(
                f"section '{section}': {error}. Give each its own id, or raise 'max_urls'."
            ) from None
        return [((file.file, file.lastmod), made.contents[file.file]) for file in writer.finish()]

    size = BucketWriter.bucket_size_for(languages, config.max_urls)
    tasks = entries.id_ranges(size * max(1, _IDS_IN_A_TASK // size))
    for made in in_parallel(render, tasks, entries.__len__):
        while made:
            part = made[0][0]
            _store(files, part[0], made.pop(0)[1])
            yield part


def _store(files: FileSet, name: str, content: FileContent) -> None:
    """Unlike `files.write`, it takes content that a worker has compressed already."""
    with files.reserve(name) as stream:
        stream.write(content)
