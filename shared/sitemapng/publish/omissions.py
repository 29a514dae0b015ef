"""Record which pages the generator's sitemap omitted, before ours replaces it."""

from typing import ClassVar

from sitemapng.model.display import printable
from sitemapng.model.file_names import INDEX_NAME, SITEMAP_NAME
from sitemapng.model.notes import Notes
from sitemapng.publish.staged import StagedFileSet
from sitemapng.sitemaps.own_files import Omissions, is_from_earlier_build, is_marked
from sitemapng.sitemaps.skim import foreign_locations
from sitemapng.storage.run import Run


class OmissionNotes(Notes, omit_defaults=True):
    key: ClassVar[str] = "omission"

    # The folder whose sitemap has left the page out.
    folder: str | None = None


def note_omissions(run: Run, files: StagedFileSet, *, is_built: bool, is_scanned: bool) -> None:
    """End the staged sitemap.xml with the comment, if there is anything to pass on."""
    old = files.folder / SITEMAP_NAME
    omissions: Omissions | None = Omissions.ALL
    if not is_built:
        if INDEX_NAME in files.replaceable:
            omissions = Omissions.UNKNOWN
        elif is_marked(old, SITEMAP_NAME):
            omissions = None if is_from_earlier_build(files.folder) else Omissions.noted_in(old)
        else:
            omissions = Omissions.UNKNOWN if foreign_locations(old)[1] else None
        if omissions not in (None, Omissions.ALL) and is_scanned:
            folder = printable(str(files.folder))
            omits = any(OmissionNotes.of(each).folder == folder for each in run.left_out_entries())
            omissions = Omissions.OLDER if omits else Omissions.NONE
        elif omissions is Omissions.NONE:
            omissions = None
    if omissions:
        files.add_note(SITEMAP_NAME, omissions.note)
