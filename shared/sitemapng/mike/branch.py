"""Read and extend a branch without checking it out.

git runs with the user's own settings and credentials, as it does for mike.
"""

import os
import posixpath
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError
from sitemapng.net.robots import ROBOTS_NAME

_MESSAGE = "Update the sitemaps with sitemapng"
_DEPLOYED = re.compile(r"Deployed ([0-9a-f]+) to (.+?)(?: in (.+?))? with ")
_LINK = "120000"
# As many as Linux follows.
_MAX_LINKS = 40


class Deployed(Struct, frozen=True):
    """What mike recorded of a version's last deployment."""

    seconds: int
    # The start of the hash of the commit that it built, unless it was given another message.
    source: str | None


class Branch:
    """The deployed branch of the repository around the current folder."""

    def __init__(self, name: str, remote: str, *, ignore_remote: bool) -> None:
        """Like mike, it catches up with what was last fetched from the remote."""
        self.name, self._remote, self._ref = name, remote, f"refs/heads/{name}"
        self._files: set[str] = set()
        # The target of each symbolic link, as the link spells it.
        self._links: dict[str, str] = {}
        _git("rev-parse", "--git-dir")
        ours = _commit_at(self._ref)
        theirs = None if ignore_remote else _commit_at(f"refs/remotes/{remote}/{name}")
        if theirs and not (ours and _contains(ours, theirs)):
            if ours and not _contains(theirs, ours):
                raise SitemapError(
                    f"{name} has diverged from {remote}/{name}. Reset it to that and deploy "
                    "again, or pass --ignore-remote-status."
                )
            _git("update-ref", self._ref, theirs, ours or "")
            ours = theirs
        if ours is None:
            raise SitemapError(
                f"there is no branch {name}. Fetch it or run `mike deploy` first, or pass --branch."
            )
        self._tip = ours

    def extract(self, folder: Path) -> None:
        """Write the files as they are served, which a checkout's filters would change.

        Each gets the mtime 0, so that no date depends on the clock and a later edit shows. A link
        becomes a copy, because making one needs a privilege on Windows.
        """
        listing = _git("ls-tree", "-r", "-z", "--full-tree", self._tip)
        command = ("git", "cat-file", "--batch")
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as git:
            assert git.stdin and git.stdout
            for mode, blob, name in re.findall(r"(\d+) blob (\w+)\t([^\0]+)", listing):
                path = folder / name
                git.stdin.write(f"{blob}\n".encode())
                git.stdin.flush()
                header = git.stdout.readline().split()
                if len(header) != 3 or ".." in path.parts or not path.is_relative_to(folder):
                    raise SitemapError(f"git cannot read {name} in {self.name}. Run git fsck.")
                content = git.stdout.read(int(header[2]) + 1)[:-1]
                path.parent.mkdir(parents=True, exist_ok=True)
                if mode == _LINK:
                    self._links[name] = os.fsdecode(content)
                else:
                    path.write_bytes(content)
                    os.utime(path, (0, 0))
        self._copy_linked(folder)
        self._files = set(_mtimes(folder))

    def _copy_linked(self, folder: Path) -> None:
        """Nothing outside the branch is served, so nothing there may be read."""
        targets = {name: target for name in self._links if (target := self._followed(name))}
        # A folder is copied once the links inside it are.
        for name in sorted(targets, key=lambda n: ((folder / targets[n]).is_dir(), -n.count("/"))):
            copy, original = folder / name, folder / targets[name]
            if original.is_file():
                shutil.copy2(original, copy)
            elif original.is_dir() and not copy.is_relative_to(original):
                shutil.copytree(original, copy)

    def _followed(self, name: str) -> str | None:
        """Where a path leads through any links. None if it leaves the branch or loops."""
        for _ in range(_MAX_LINKS):
            if Path(name).anchor or ".." in Path(name).parts:
                return None
            steps = name.split("/")
            starts = ("/".join(steps[:end]) for end in range(1, len(steps) + 1))
            if (link := next(filter(self._links.__contains__, starts), None)) is None:
                return name
            target = posixpath.join(posixpath.dirname(link), self._links[link])
            name = posixpath.normpath(target + name.removeprefix(link))
        return None

    def _stored_as(self, name: str) -> str:
        """A file of ours takes a link's place. robots.txt is the user's, and keeps its link."""
        parent, file = posixpath.split(name)
        if file == ROBOTS_NAME and (target := self._followed(name)) in self._files:
            return str(target)
        return posixpath.normpath(posixpath.join(self._followed(parent) or parent, file))

    def commit(self, folder: Path) -> list[str]:
        """Commit what has changed in the extracted folder, if anything, and return its names."""
        mtimes = _mtimes(folder)
        written = {self._stored_as(name): folder / name for name in mtimes if mtimes[name]}
        removed = set(map(self._stored_as, self._files - mtimes.keys()))
        if written or removed:
            committer = _git(
                "var", "GIT_COMMITTER_IDENT", advice="Set user.name and user.email, as for mike."
            )
            head = f"commit {self._ref}\ncommitter {committer}\n"
            stream = [os.fsencode(head), _data(_MESSAGE.encode()), f"from {self._tip}\n".encode()]
            stream += [b"D %s\n" % _quoted(name) for name in removed]
            for name, path in written.items():
                content = path.read_bytes()
                stream.append(b"M 100644 inline %s\n%s" % (_quoted(name), _data(content)))
            # It needs no index, and fails if the branch has moved in the meantime.
            _git("fast-import", "--quiet", "--done", stdin=b"".join(stream) + b"done\n")
        return sorted([*written, *removed])

    def push(self) -> None:
        advice = (
            f"The commits are still on your {self.name}. If {for_display(self._remote)} has newer "
            "ones, fetch them, reset the branch to them and deploy again."
        )
        _git("push", "--", self._remote, self._ref, advice=advice)

    def last_deployment(self, prefix: str, version: str) -> Deployed:
        path = f":(top,literal){posixpath.join(prefix, version)}"
        not_ours = ("--invert-grep", "--fixed-strings", f"--grep={_MESSAGE}")
        last = _git("rev-list", "-1", *not_ours, self._tip, "--", path) or self._tip
        seconds = "0"
        # With --allow-empty, a later deployment has changed no file.
        for line in _log("%ct %s", self._tip, f"{last}^!"):
            seconds, _, subject = line.partition(" ")
            found = _DEPLOYED.match(subject)
            if found and found[2] == version and (found[3] or "").strip("/") == prefix:
                return Deployed(int(seconds), found[1])
        return Deployed(int(seconds), None)


def checked_out() -> str:
    return _commit_at("HEAD") or ""


def time_of_checkout() -> float:
    return os.path.getmtime(_git("rev-parse", "--git-path", "HEAD"))


def has_stash_since(seconds: int) -> bool:
    """Whether changes to the commit that is checked out were put aside at that time or later."""
    stashes = _log("%ct %P", "--walk-reflogs", "refs/stash") if _commit_at("refs/stash") else []
    head = checked_out()
    return any(int(at) >= seconds and on == head for at, on, *_ in map(str.split, stashes))


def _log(line_format: str, *revisions: str) -> list[str]:
    options = ("--no-show-signature", f"--format={line_format}")
    return _git("log", *options, *revisions, "--").split("\n")


def _git(*arguments: str, stdin: bytes = b"", advice: str = "") -> str:
    try:
        result = subprocess.run(["git", *arguments], input=stdin, capture_output=True)
    except OSError:
        raise SitemapError("the git command was not found. Install git.") from None
    if result.returncode:
        lines = result.stderr.decode(errors="replace").splitlines()
        said = " ".join(" ".join(line for line in lines if not line.startswith("hint:")).split())
        raise SitemapError(f"git {arguments[0]} failed. {advice}".strip() + f" It says: {said}")
    return os.fsdecode(result.stdout).rstrip("\n")


def _commit_at(ref: str) -> str | None:
    with suppress(SitemapError):
        return _git("rev-parse", "--verify", f"{ref}^{{commit}}")
    return None


def _contains(commit: str, other: str) -> bool:
    return not _git("rev-list", "-1", other, f"^{commit}", "--")


def _mtimes(folder: Path) -> dict[str, float]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime for path in paths}


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(name: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(name))
