"""Fetch the history that a shallow or treeless clone lacks, without changing the clone.

The commits and trees go into a temporary repository. Commands in the checkout then borrow its
objects, and overlook the checkout's list of shallow commits.
"""

import atexit
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from threading import Lock, Thread

from sitemapng.config import Config
from sitemapng.dates.git import Git, GitError, environment
from sitemapng.model.problems import plural

_CI_VARIABLES = ("CI", "READTHEDOCS", "TF_BUILD")
# The settings that say how to reach a remote and how to log in.
_ACCESS = re.compile(
    r"(http|credential|url|ssh|protocol|safe)\..*|core\.(sshcommand|gitproxy)"
    r"|remote\..*\.(url|proxy|proxyauthmethod|uploadpack|vcs)"
)
_NEVER_PROMPT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_FETCH = (
    "fetch", "--quiet", "--filter=blob:none", "--no-tags", "--no-recurse-submodules",
    "--no-auto-gc", "--",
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


def in_ci() -> bool:
    values = (os.environ.get(name, "").lower() for name in _CI_VARIABLES)
    return any(value not in ("", "0", "false") for value in values)


def is_wanted(config: Config) -> bool:
    return in_ci() if config.fetch_history == "ci" else config.fetch_history


def is_treeless(settings: list[tuple[str, str]]) -> bool:
    return any(name.endswith(".partialclonefilter") and "tree:" in v for name, v in settings)


class Fetch:
    """Runs in the background from the moment it is made. A full clone makes no request."""

    def __init__(self, checkout: Git, timeout: int) -> None:
        # Why the history is still missing.
        self.failure: str | None = None
        self._git = checkout
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._folder: str | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._cleaner: subprocess.Popen[bytes] | None = None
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

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._lock:
            self._closed = True
            self._stop_process()
        self._thread.join()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        if self._cleaner:
            with self._cleaner:
                self._cleaner.kill()

    def _run(self) -> None:
        try:
            settings = self._git.settings()
            if commits := self._missing(settings):
                self._git = self._fetch(commits, settings)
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
        oldest = git.run("rev-list", "--max-parents=0", head) if is_shallow == "true" else ""
        return sorted({parent for sha in oldest.split() for parent in git.hidden_parents(sha)})

    def _fetch(self, commits: list[str], settings: list[tuple[str, str]]) -> Git:
        remote = _remote(self._git, settings)
        folder = self._make_folder()
        variables = _variables(folder, settings)
        sha256 = ["--object-format=sha256"] if len(commits[0]) == 64 else []
        self._call(variables, "init", "--bare", "--template=", *sha256)
        complaint = self._call(variables, *_FETCH, remote, *commits)
        if complaint and _NO_SUCH_COMMIT.search(complaint):
            # An old server gives out only branches, and no server has a commit made in this job.
            complaint = self._call(variables, *_FETCH, remote, "+refs/heads/*:refs/heads/*")
        if complaint and (b"No space left" in complaint or not shutil.disk_usage(folder).free):
            raise _FetchError(f"the temporary folder {os.path.dirname(folder)} is full")
        if complaint and _REFUSED.search(complaint):
            raise _FetchError(
                f"the remote '{remote}' requires credentials that the clone does not have"
            )
        if complaint:
            raise _FetchError(f"the remote '{remote}' is gone or cannot be reached")
        borrowed = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.path.join(folder, "objects")}
        whole = Git(self._git.root, borrowed | {"GIT_SHALLOW_FILE": ""})
        try:
            whole.run("rev-list", "--quiet", "HEAD")
        except GitError:
            raise _FetchError(f"the remote '{remote}' does not have it") from None
        return whole

    def _make_folder(self) -> str:
        from tempfile import gettempdir

        self._folder = os.path.join(gettempdir(), f"sitemapng-history-{os.urandom(12).hex()}")
        if sys.platform != "win32":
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

    def _call(self, variables: dict[str, str], *arguments: str) -> bytes | None:
        """Run git on the temporary repository. If it fails, return what it said."""
        from tempfile import TemporaryFile

        cleaner = self._cleaner.stdin if self._cleaner else None
        # Not a pipe, which a shared ssh connection would hold open after git has ended.
        with TemporaryFile() as complaints:
            with self._lock:
                if self._closed:
                    raise _FetchError("the run ended first")
                # Its own session has no terminal for ssh to prompt on, and can be ended whole.
                self._process = process = subprocess.Popen(
                    [*(_REPORTING if cleaner else ()), "git", *arguments],
                    cwd=self._git.root,  # A remote's path can be relative.
                    env=variables,
                    stdin=subprocess.DEVNULL,
                    stdout=cleaner or subprocess.DEVNULL,
                    stderr=complaints,
                    start_new_session=True,
                )
            try:
                failed = process.wait(self._deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                self._stop_process()
                limit = plural(self._timeout, "second")
                raise _FetchError(f"it took longer than {limit} (fetch_timeout)") from None
            finally:
                # The number of git's process group may now go to another program.
                if cleaner:
                    with suppress(OSError):
                        cleaner.write(b"\n")
            complaints.seek(0)
            return (complaints.read() or b"failed") if failed else None

    def _stop_process(self) -> None:
        if self._process is not None and self._process.poll() is None:
            with suppress(OSError):
                if hasattr(os, "killpg"):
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
    access += [("credential.interactive", "false"), ("protocol.version", "2")]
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
