"""Read and extend a branch without checking it out.

git runs with the user's own settings and credentials, as it does for mike.
"""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from sitemapng.model.display import for_display
from sitemapng.model.problems import SitemapError

_MESSAGE = "Update the sitemaps with sitemapng"
_DEPLOYED = re.compile(r"^Deployed ([0-9a-f]+) to ", re.M)
_LINK = "120000"


class Branch:
    """The deployed branch of the repository around the current folder."""

    def __init__(self, name: str, remote: str, *, ignore_remote: bool) -> None:
        """Like mike, it catches up with what was last fetched from the remote."""
        self.name, self._remote, self._ref = name, remote, f"refs/heads/{name}"
        self._files: set[str] = set()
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

        Each gets the mtime 0, so that no date depends on the clock and a later edit shows.
        """
        links = {}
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
                    links[path] = os.fsdecode(content)
                else:
                    path.write_bytes(content)
                    os.utime(path, (0, 0))
        for path, target in links.items():
            path.symlink_to(target, (path.parent / target).is_dir())
        # Nothing outside the branch is served, so nothing there may be read or written.
        for path in [p for p in links if not Path(os.path.realpath(p)).is_relative_to(folder)]:
            path.unlink()
        self._files = set(_mtimes(folder))

    def commit(self, folder: Path) -> list[str]:
        """Commit what has changed in the extracted folder, if anything, and return its names."""
        mtimes = _mtimes(folder)
        written = [name for name, mtime in mtimes.items() if mtime]
        removed = self._files - mtimes.keys()
        if written or removed:
            committer = _git(
                "var", "GIT_COMMITTER_IDENT", advice="Set user.name and user.email, as for mike."
            )
            head = f"commit {self._ref}\ncommitter {committer}\n"
            stream = [os.fsencode(head), _data(_MESSAGE.encode()), f"from {self._tip}\n".encode()]
            stream += [b"D %s\n" % _quoted(name) for name in removed]
            for name in written:
                content = (folder / name).read_bytes()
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

    def is_built_from_head(self, path: str) -> bool:
        """Whether mike's last message for a folder names the commit that is checked out."""
        not_ours = ("--invert-grep", "--fixed-strings", f"--grep={_MESSAGE}")
        last = _git(
            "rev-list", "-1", "--format=%s", *not_ours, self._tip, "--", f":(top,literal){path}"
        )
        found = _DEPLOYED.search(last)
        return bool(found and (_commit_at("HEAD") or "").startswith(found[1]))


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
    """Of the files below a folder, without links."""
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {
        path.relative_to(folder).as_posix(): path.stat().st_mtime
        for path in paths
        if not path.is_symlink()
    }


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


def _quoted(name: str) -> bytes:
    return b'"%s"' % b"".join(b"\\%03o" % byte for byte in os.fsencode(name))
