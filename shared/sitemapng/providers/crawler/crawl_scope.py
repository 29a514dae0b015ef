"""Which URLs a crawl may request, and under which address they are listed."""

import re

from sitemapng.model.problems import SitemapError
from sitemapng.model.urls import BaseUrl, UrlError, rebased
from sitemapng.net.login import split_login
from sitemapng.providers.crawler.crawl_options import CrawlOptions


class CrawlScope:
    """A crawl thinks in public URLs. Only its requests go to the server, which may be a preview."""

    def __init__(self, options: CrawlOptions, base: BaseUrl) -> None:
        start, self.login = split_login(options.url)
        start = without_tracking(start)
        served = BaseUrl(options.scope or _scope_of(start))
        if served.below(start) is None:
            raise SitemapError(f"the start page {start} is not below the scope {served.url}")
        self.root = BaseUrl(options.root) if options.root else _root_of(served, base)
        if self.root.below(start) is None:
            raise SitemapError(f"the start page {start} is not below {self.root.url}")
        self._base = base
        self.is_preview = self.root.url != base.url
        self._public = BaseUrl(base.url + (self.root.below(served.url) or ""))
        self.start = self.public(start)

    def find(self, link: str) -> str | None:
        """The clean public URL for an absolute link, or None for one that leaves the scope."""
        if not link[:6].lower().startswith(("http:", "https:")):
            return None
        try:
            url = without_tracking(self.public(self._base.resolve(link)))
        except UrlError:
            return None
        if url.startswith(self._public.url):
            return url
        if (below := self._public.below(url)) is None:
            return None
        # Some servers have /docs and not /docs/.
        is_bare = url == self._public.url[:-1] and not self.served(url).endswith("/")
        return url if is_bare else self._public.url + below

    def public(self, url: str) -> str:
        return rebased(url, self.root.url, self._base.url) if self.is_preview else url

    def served(self, url: str) -> str:
        return rebased(url, self._base.url, self.root.url) if self.is_preview else url


def _scope_of(url: str) -> str:
    """`/docs` means the folder, and `/docs/index.html` a page in it."""
    path = url.partition("?")[0]
    folder, _, name = path.rpartition("/")
    is_page = name.rpartition(".")[2].isalpha() and "." in name
    return folder if is_page else path


def _root_of(served: BaseUrl, base: BaseUrl) -> BaseUrl:
    """Paths are kept where they fit below the base. Otherwise the scope stands for it."""
    if served.origin == base.origin:
        return base
    same_path = BaseUrl(f"{served.origin}/{base.path}")
    return served if same_path.below(served.url) is None else same_path


_PARAMETER = re.compile(
    r"(?:(?:utm|mtm|pk|hsa)_\w+|[gd]clid|gclsrc|[gw]braid|gad_\w+|srsltid|_g[al]"
    r"|(?:fb|tt|tw|y|ys)clid|msclkid|igshid|li_fat_id|mc_[ce]id|mkt_tok|_hs(?:enc|mi)"
    r"|__hs(?:tc|sc|fp)|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=.*)?"
    # These can also name a story or a talk, but then they are short.
    r"|(?:sid|sess(?:ion)?_?id)=[0-9a-z]{26,}",
    re.I,
)
_IN_PATH = re.compile(r";jsessionid=[^/;]*", re.I)


def without_tracking(url: str) -> str:
    """The other parameters of a clean URL keep their order and spelling."""
    path, _, query = url.partition("?")
    kept = "&".join(each for each in query.split("&") if not _PARAMETER.fullmatch(each))
    return _IN_PATH.sub("", path) + (f"?{kept}" if kept else "")
