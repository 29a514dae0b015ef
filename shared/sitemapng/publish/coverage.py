"""Find the listed URLs that would be in no writer's files."""

from collections.abc import Sequence

from sitemapng.config import WriterOptions
from sitemapng.model.problems import Problems, plural
from sitemapng.model.values import clean_section
from sitemapng.sites import Sites
from sitemapng.storage.run import Run


def warn_of_unwritten(
    run: Run, writers: Sequence[WriterOptions], sites: Sites, problems: Problems
) -> None:
    for section in sorted(run.listed):
        bases = [
            sites.of_writer(writer).base
            for writer in writers
            if not writer.sections or section in map(clean_section, writer.sections)
        ]
        if any(sites.all_lie_below(base) for base in bases):
            continue
        count, example = 0, None
        for batch in run.entries([section]).batches():
            for url in batch["url"]:
                if all(base.below(url) is None for base in bases):
                    count, example = count + 1, example or url
        if count:
            message = (
                f"no writer takes {plural(count, 'listed URL')} of the section '{section}', such "
                f"as {example}. Check each writer's 'sections' and 'base_url', or leave such "
                "URLs out with 'exclude'."
            )
            problems.warn("no-writer", message)
