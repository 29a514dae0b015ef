"""Write the sitemap of one version, and the one at the root that lists all versions."""

import os
import shutil
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitemapng.config import Config, parse_config, unused_name
from sitemapng.contracts import Context, Progress, provider_instance
from sitemapng.mike.branch import Branch
from sitemapng.mike.checkout import why_not_built_here
from sitemapng.mike.deployment import Deployment, Version
from sitemapng.model.entry import Entry
from sitemapng.model.file_names import SITEMAP_NAME
from sitemapng.model.patterns import Patterns
from sitemapng.model.problems import Problems, SitemapError
from sitemapng.model.reasons import Reason
from sitemapng.model.spellings import path_of_file
from sitemapng.pages.non_pages import is_html
from sitemapng.pipeline import Pipeline
from sitemapng.planning import Plan
from sitemapng.providers.filesystem import ScanOptions
from sitemapng.publish.export import Export
from sitemapng.publish.robots_txt import RobotsEdit
from sitemapng.publish.staged import StagedFileSet
from sitemapng.services.folder_rules import FolderRules
from sitemapng.sitemaps.own_files import is_marked
from sitemapng.sites import Target
from sitemapng.zensical.project import is_built

# All other options describe one version, and its own sitemap shows their effect.
_ROOT_OPTIONS = ("gzip", "max_urls", "url_style", "robots", "indexnow_key", "include_sitemaps")


class Sitemaps(Struct, frozen=True):
    """Edits the extracted files of a branch. `config` adds to the project's options."""

    branch: Branch
    deployment: Deployment
    config: Config
    problems: Problems
    progress: Progress

    def write_version(self, version: Version) -> Export | None:
        """Do what `dump` does for Zensical. MkDocs' plugin has done its work during the build."""
        name, root = version.version, self.deployment.root
        folder = root / name
        if not is_built(folder):
            if self._has_foreign_sitemap(version):
                raise SitemapError(
                    f"{name} was built without sitemapng, so its private pages are not known. Add "
                    f"sitemapng to `plugins` in {self.deployment.project.path}, and deploy again."
                )
            return None
        if mismatch := why_not_built_here(self.branch, self.deployment, version):
            if self._has_foreign_sitemap(version):
                raise SitemapError(
                    f"{name} was not built from this checkout, so its dates and private pages are "
                    f"not known. {mismatch}"
                )
            message = f"{name} keeps its sitemap, because it was not built from this checkout."
            self.problems.info("other-checkout", f"{message} {mismatch}")
            return None
        # An alias that is a folder of redirects has no sitemap.
        aliases = (root / alias for alias in version.aliases)
        copies = [alias for alias in aliases if (alias / SITEMAP_NAME).is_file()]
        # The project's macros and the ledger must see what the build saw.
        os.environ["MIKE_DOCS_VERSION"] = name
        site = {"type": "filesystem", "path": folder, "project": self.deployment.project.path}
        others = self.config.providers
        config = self.config.replace(
            base_url=self.deployment.url_of(version),
            output=folder,
            providers={unused_name("zensical", others): site} | others,
        )
        pipeline = Pipeline(config, progress=self.progress)
        result = self._dump(pipeline, {"robots-elsewhere"})
        for changes in (each for each in result.folders if each.folder == folder):
            for copy in copies:
                for file in (*changes.written, *result.pages):
                    shutil.copyfile(folder / file, copy / file)
                for file in changes.removed:
                    (copy / file).unlink(missing_ok=True)
        return result

    def write_root(self, exclude: Sequence[str]) -> Export:
        deployment = self.deployment
        root, host_root, own = deployment.root, deployment.host_root, deployment.project.options
        written = own.written | self.config.written
        options = {name: written[name] for name in _ROOT_OPTIONS if name in written}
        wants_robots = options.pop("robots", True)
        config = parse_config(
            options | {"base_url": deployment.base.url, "output": root, "exclude": list(exclude)}
        )
        # A relative URL names a file in a version's folder.
        included = [url for url in config.included_sitemaps if url[:1] == "/" or "://" in url]
        private = Patterns([*Patterns(own.exclude).lines, *Patterns(self.config.exclude).lines])
        to_mend = self._versions_to_mend()
        self._note_foreign_sitemaps(to_mend)
        pages = _Pages(deployment, private, to_mend)
        providers = [provider_instance("mike", pages, "reading the branch")]
        plan = Plan.of(config.with_checked(include_sitemaps=included), providers)
        target = Target(root=root, may_be_empty=self._awaits_a_version() or bool(to_mend))
        pipeline = Pipeline(replace(plan, target=target), progress=self.progress)
        result = self._dump(pipeline, {"omitted", "robots-elsewhere"} if host_root else {"omitted"})
        if host_root:
            gone = [deployment.base.url + name for each in result.folders for name in each.removed]
            with StagedFileSet(host_root) as files:
                robots = RobotsEdit(files, self.problems)
                robots.stage(result.sitemaps, gone, create=wants_robots)
                files.commit()
                robots.commit()
        return result

    def _dump(self, pipeline: Pipeline, misleading: set[str]) -> Export:
        """Pass on its problems, except those whose advice does not fit a deployed branch."""
        try:
            return pipeline.dump()
        finally:
            for problem in pipeline.problems:
                if problem.code not in misleading:
                    tell = self.problems.warn if problem.level == "warning" else self.problems.info
                    tell(problem.code, problem.message, problem.source)

    def _has_foreign_sitemap(self, version: Version) -> bool:
        path = self.deployment.root / version.version / SITEMAP_NAME
        return path.is_file() and not is_marked(path, SITEMAP_NAME)

    def _versions_to_mend(self) -> list[Version]:
        """Zensical's own sitemap lists private pages, and only the sources tell which they are."""
        root, versions = self.deployment.root, self.deployment.versions
        return [v for v in versions if self._has_foreign_sitemap(v) and is_built(root / v.version)]

    def _note_foreign_sitemaps(self, to_mend: list[Version]) -> None:
        for name in (each.version for each in to_mend if not each.is_hidden):
            message = (
                f"{name} is left out of the root's sitemap, because it still has Zensical's own, "
                f"which lists private pages. To mend both, run `sitemapng mike {name}` in a "
                "checkout of the commit that it was deployed from."
            )
            self.problems.warn("zensicals-sitemap", message)
        versions = filter(self._has_foreign_sitemap, self.deployment.versions)
        if names := ", ".join(v.version for v in versions if not (v.is_hidden or v in to_mend)):
            message = (
                f"these versions still have their generator's sitemap: {names}. It has no true "
                "dates and ignores `sitemap: false`. To replace it, deploy the version again."
            )
            self.problems.info("generators-sitemap", message)

    def _awaits_a_version(self) -> bool:
        """Before the first release, or after a deletion, there is rightly nothing to list."""
        deployment = self.deployment
        if deployment.canonical and deployment.canonical not in deployment.folders:
            message = (
                f"the pages name '{deployment.canonical}' as their canonical version, and are not "
                "listed until mike deploys it"
            )
            self.problems.warn("no-canonical-version", message)
            return True
        return all(version.is_hidden for version in deployment.versions)


class _Pages(Struct, frozen=True):
    """A scan of the versions. `private` matches paths below a version's folder."""

    deployment: Deployment
    private: Patterns
    to_mend: list[Version]

    def entries(self, context: Context) -> Iterator[Entry]:
        """A PDF has no canonical link, so it is listed only in folders whose pages are."""
        documents, listed = [], set()
        for name, entry in self._scan(context):
            if name in self.deployment.folders and not is_html(entry.filename or ""):
                documents.append((name, entry))
                continue
            if entry.reason is None:
                listed.add(name)
            yield entry
        for name, entry in documents:
            if name not in listed:
                entry.leave_out(Reason.OMITTED, "the pages of its folder are not listed")
            yield entry

    def _scan(self, context: Context) -> Iterator[tuple[str, Entry]]:
        """Each entry, with the first step of its path."""
        root, folders = self.deployment.root, self.deployment.folders
        host_rules = FolderRules(self.deployment.host_root, context.base)
        # Both generators always write a sitemap. Only we leave a version that lists nothing bare.
        bare = {n for n, v in folders.items() if not (root / v.version / SITEMAP_NAME).is_file()}
        options = ScanOptions(path=root, dates="stated", unlisted="exclude")
        for entry in options.scan(context):
            name, _, file = (entry.filename or "").partition("/")
            if version := folders.get(name):
                if pattern := self.private.match(path_of_file(file), file):
                    entry.leave_out(Reason.EXCLUDED, f"the pattern {pattern}")
                if version.is_hidden and name != self.deployment.canonical:
                    entry.leave_out(Reason.DRAFT, "its version is hidden")
                if version in self.to_mend:
                    entry.leave_out(Reason.OMITTED, "the private pages of its version are unknown")
                if name in bare:
                    entry.leave_out(Reason.OMITTED, f"{version.version} has no sitemap")
            if objection := host_rules.objection(entry.url, entry.filename):
                entry.leave_out(*objection)
            yield name, entry
