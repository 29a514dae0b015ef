"""Fetch the history that a shallow or partial clone lacks, without changing the clone.

Commits, trees and a few old files go into a temporary repository. Commands in the checkout then
borrow its objects, and overlook the checkout's list of shallow commits.
"""

import atexit
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from threading import Lock, Thread

from sitemapng.config import Config
from sitemapng.dates.history import ci, fetch_folder
from sitemapng.dates.history.git import Git, GitError, environment, input_file
from sitemapng.model.problems import plural

# The settings that say how to reach a remote and how to log in.
_ACCESS = re.compile(
    r"(http|credential|url|ssh|protocol|safe)\..*|core\.(sshcommand|gitproxy|askpass)"
    r"|remote\..*\.(url|proxy|proxyauthmethod|uploadpack|vcs)"
)
_NEVER_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_FETCH = (
    "fetch", "--quiet", "--filter=blob:none", "--no-tags", "--no-recurse-submodules",
    "--no-auto-gc",
)  # fmt: skip
# git's own words are never shown, since a URL or a server's answer in them can hold a token.
_NO_SUCH_COMMIT = re.compile(rb"not our ref|unadvertised object|couldn't find remote ref")
_REFUSED = re.compile(
    rb"Authentication failed|could not read (Username|Password)|error: 40[13]|Permission denied"
    rb"|Host key verification failed|unable to get password"
)
# A process that is killed cannot clean up, so a shell waits for its input to end, and does it then.
# The last line of that input is git's process group, or is empty if git is not running.
_CLEANER = """
trap '' HUP INT TERM
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }
"""
# git sends that shell its own process id, so it never runs without the shell knowing.
_REPORTING = ("/bin/sh", "-c", 'echo $$; exec "$@" >/dev/null', "sh")
_HELPER = re.compile(r"credential\.(.*\.)?helper")
_ONLY_GET = '!only_get() { [ "$1" = get ] || return 0; shift; eval "$%s"; }; only_get'


class _FetchError(Exception):
    """Its message gives the cause, worded to follow "since"."""


def is_wanted(config: Config) -> bool:
    return ci.is_running() if config.fetch_history == "ci" else config.fetch_history


def is_treeless(settings: list[tuple[str, str]]) -> bool:
    return any(name.endswith(".partialclonefilter") and "tree:" in v for name, v in settings)


class Fetch:
    """Runs in the background from the moment it is made. A full clone makes no request."""

    def __init__(self, checkout: Git, timeout: int) -> None:
        # Why the history is still missing.
        self.failure: str | None = None
        # The cause is that the remote wants credentials.
        self.was_refused = False
        self._git = checkout
        self._timeout = timeout
        # All requests together must not take longer than the timeout.
        self._seconds_left = float(timeout)
        self._remote = ""
        self._variables: dict[str, str] = {}
        self._folder: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._cleaner: subprocess.Popen[bytes] | None = None
        self._in_use: int | None = None
        self._lock = Lock()
        self._closed = False
        # A build that fails never comes back to close it.
        atexit.register(self.close)
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def result(self) -> Git:
        """Wait, and return the checkout with all the history that there is to have."""
        self._thread.join()
        return self._git

    def add_contents(self, blobs: set[str]) -> None:
        """Fetch old versions of files. After one failure, it asks for nothing more."""
        if self.failure is None:
            with self._noting_failure():
                self._prepare(min(blobs))
                arguments = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--stdin")
                self._check(self._call(*arguments, "--", self._remote, lines=sorted(blobs)))
                self._git = Git(self._git.root, {**self._git.variables, **self._borrowing})

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
            self._stop_process()
        self._thread.join()
        if self._folder:
            fetch_folder.remove(self._folder)
        if self._in_use is not None:
            os.close(self._in_use)
            self._in_use = None
        if self._cleaner:
            with self._cleaner:
                self._cleaner.kill()

    def _run(self) -> None:
        with self._noting_failure():
            if commits := self._missing(self._git.settings()):
                self._fetch_history(commits)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except _FetchError as error:
            self.failure = str(error)
        except GitError:
            # Whoever reads the log meets the same error, and reports it.
            self.failure = "git cannot read the clone"
        except OSError as error:
            self.failure = f"its temporary folder cannot be written ({error})"

    def _missing(self, settings: list[tuple[str, str]]) -> list[str]:
        """The commits whose history is needed. Another branch may be the only shallow one."""
        git = self._git
        head, is_shallow = git.run("rev-parse", "HEAD", "--is-shallow-repository").split()
        if is_treeless(settings):
            return [head]
        oldest = git.run("rev-list", "--max-parents=0", head, "--") if is_shallow == "true" else ""
        return sorted({parent for sha in oldest.split() for parent in git.hidden_parents(sha)})

    def _fetch_history(self, commits: list[str]) -> None:
        self._prepare(commits[0])
        remote = self._remote
        complaint = self._call(*_FETCH, "--", remote, *commits)
        if complaint and _NO_SUCH_COMMIT.search(complaint):
            # An old server gives out only branches, and no server has a commit made in this job.
            complaint = self._call(*_FETCH, "--", remote, "+refs/heads/*:refs/heads/*")
        self._check(complaint)
        whole = Git(self._git.root, self._borrowing | {"GIT_SHALLOW_FILE": ""})
        try:
            whole.run("rev-list", "--quiet", "HEAD", "--")
        except GitError:
            raise _FetchError(f"the remote '{remote}' does not have it") from None
        self._git = whole

    def _prepare(self, any_hash: str) -> None:
        """Make the temporary repository, with hashes like those of the checkout."""
        if self._folder is None:
            settings = self._git.settings()
            self._remote = _remote(self._git, settings)
            self._variables = _variables(self._make_folder(), settings)
            self._variables["GIT_DEFAULT_HASH"] = "sha256" if len(any_hash) == 64 else "sha1"
            self._call("init", "--bare", "--template=")

    @property
    def _borrowing(self) -> dict[str, str]:
        return {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.path.join(self._folder or "", "objects")}

    def _check(self, complaint: bytes | None) -> None:
        if complaint is None:
            return
        folder, remote = self._folder or "", f"the remote '{self._remote}'"
        if b"No space left" in complaint or not shutil.disk_usage(folder).free:
            raise _FetchError(f"the temporary folder {os.path.dirname(folder)} is full")
        if _REFUSED.search(complaint):
            self.was_refused = True
            raise _FetchError(f"{remote} requires credentials that the clone does not have")
        if _NO_SUCH_COMMIT.search(complaint):
            raise _FetchError(f"{remote} does not give out single files")
        raise _FetchError(f"{remote} is gone or cannot be reached")

    def _make_folder(self) -> str:
        self._folder = fetch_folder.new_name()
        if sys.platform == "win32":
            # There is no shell to clean up after a killed build, so the next one does it.
            fetch_folder.remove_abandoned(os.path.dirname(self._folder))
            # Windows removes this file when the process ends, however it ends.
            self._in_use = os.open(self._folder + fetch_folder.IN_USE, os.O_CREAT | os.O_TEMPORARY)
        else:
            # In its own session, it survives a signal to all of the build's processes.
            self._cleaner = subprocess.Popen(
                ["/bin/sh", "-c", _CLEANER, "sh", self._folder],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        os.mkdir(self._folder, 0o700)
        return self._folder

    def _call(self, *arguments: str, lines: Iterable[str] = ()) -> bytes | None:
        """Run git on the temporary repository. If it fails, return what it said."""
        from tempfile import TemporaryFile

        cleaner = self._cleaner.stdin if self._cleaner else None
        # Not a pipe, which a shared ssh connection would hold open after git has ended.
        with TemporaryFile() as complaints, input_file(lines) as given:
            with self._lock:
                if self._closed:
                    raise _FetchError("the run ended first")
                # Its own session has no terminal for ssh to prompt on, and can be ended whole.
                self._process = process = subprocess.Popen(
                    [*(_REPORTING if cleaner else ()), "git", *arguments],
                    cwd=self._git.root,  # A remote's path can be relative.
                    env=self._variables,
                    stdin=given,
                    stdout=cleaner or subprocess.DEVNULL,
                    stderr=complaints,
                    start_new_session=True,
                )
            started = time.monotonic()
            try:
                failed = process.wait(self._seconds_left)
            except subprocess.TimeoutExpired:
                self._stop_process()
                limit = plural(self._timeout, "second")
                raise _FetchError(f"it took longer than {limit} (fetch_timeout)") from None
            finally:
                self._seconds_left -= time.monotonic() - started
                # The number of git's process group may now go to another program.
                if cleaner:
                    with suppress(OSError):
                        cleaner.write(b"\n")
            complaints.seek(0)
            return (complaints.read() or b"failed") if failed else None

    def _stop_process(self) -> None:
        if self._process is not None and self._process.poll() is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    # git's helpers would go on, and keep files in the folder open.
                    command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                    subprocess.run(command, capture_output=True, check=False)
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
                self._process.kill()
                self._process.wait()


def _remote(checkout: Git, settings: list[tuple[str, str]]) -> str:
    """The branch's own remote, or else origin, or else the first."""
    names = [
        match[1] for name, _ in settings if (match := re.fullmatch(r"remote\.(.+)\.url", name))
    ]
    if not names:
        raise _FetchError("the clone has no remote")
    own = dict(settings).get(f"branch.{checkout.run('branch', '--show-current').strip()}.remote")
    return next(name for name in (own, "origin", names[0]) if name in names)


def _variables(folder: str, settings: list[tuple[str, str]]) -> dict[str, str]:
    """The environment hands over the checkout's credentials, so no file or argument holds them."""
    variables = environment() | _NEVER_PROMPT | {"GIT_DIR": folder, "LC_ALL": "C"}
    access = []
    for number, (name, value) in enumerate(settings):
        # git would have a helper store a login that works, and erase one that does not.
        if _HELPER.fullmatch(name) and value:
            variables[own := f"SITEMAPNG_HELPER_{number}"] = f"{_helper_command(value)} get"
            access.append((name, _ONLY_GET % own))
        elif _ACCESS.fullmatch(name) and not name.endswith(".savecookies"):
            access.append((name, value))
    access.append(("protocol.version", "2"))
    # Jenkins hands over its token through such a program. Outside CI, it would ask a person.
    if not (ci.is_running() and (variables.get("GIT_ASKPASS") or "core.askpass" in dict(settings))):
        variables["GIT_ASKPASS"] = ""
        access.append(("credential.interactive", "false"))
    # `settings` hold all of these already, and a header that is sent twice is refused.
    variables.pop("GIT_CONFIG_COUNT", None)
    variables |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    # This is how `git -c` passes settings on. Before git 2.31 it knew only the second form.
    items = (
        f"{_quoted(name)}={_quoted(value)}" if "=" in name else _quoted(f"{name}={value}")
        for name, value in access
    )
    return variables | {"GIT_CONFIG_PARAMETERS": " ".join(items)}


def _helper_command(helper: str) -> str:
    """The shell command that git makes of a credential helper's setting."""
    if helper.startswith(("!", "/")) or os.path.isabs(helper):
        return helper.removeprefix("!")
    return f"git credential-{helper}"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "'\\''") + "'"
