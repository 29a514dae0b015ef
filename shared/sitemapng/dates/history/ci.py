"""What differs between CI services: how to know them, and what to tell their users."""

import os
from pathlib import Path
from typing import NamedTuple


class Service(NamedTuple):
    # The variable that names the folder into which it checks out.
    workspace: str | None = None
    # How to get all history, and how to keep the clone's credentials for the build.
    full_clone: str = "clone all history"
    credentials: str | None = None
    # How to get a clone that has the old versions of files.
    unfiltered_clone: str = "clone without --filter"


# Netlify has no setting for how it clones.
_BUILD_ELSEWHERE = "build on another CI service and upload the site"
# By a variable that only that service sets.
_SERVICES = {
    "GITHUB_ACTIONS": Service(
        "GITHUB_WORKSPACE",
        "set fetch-depth: 0 on the checkout step",
        "remove persist-credentials: false from the checkout step",
    ),
    "GITLAB_CI": Service("CI_PROJECT_DIR", "set the variable GIT_DEPTH to 0"),
    "TF_BUILD": Service(
        "BUILD_SOURCESDIRECTORY",
        "set fetchDepth: 0 on the checkout step",
        "set persistCredentials: true on the checkout step",
    ),
    "JENKINS_URL": Service(
        "WORKSPACE",
        "turn off the job's shallow clone",
        "run the build inside withCredentials([gitUsernamePassword(...)])",
    ),
    "BITBUCKET_BUILD_NUMBER": Service("BITBUCKET_CLONE_DIR", "set the clone's depth to full"),
    "READTHEDOCS": Service(None, "run git fetch --unshallow in the job post_checkout"),
    "NETLIFY": Service(
        None,
        _BUILD_ELSEWHERE,
        "set the secret variable CLONE_URL to the repository's https URL with a read-only token "
        'in it, and start the build command with git config remote.origin.url "$CLONE_URL"',
        _BUILD_ELSEWHERE,
    ),
    "VERCEL": Service(None, "set the variable VERCEL_DEEP_CLONE to true"),
}


def is_running() -> bool:
    return any(map(_is_set, ("CI", "READTHEDOCS", "TF_BUILD")))


def service() -> Service:
    return next((each for name, each in _SERVICES.items() if _is_set(name)), Service())


def is_in_workspace(folder: str) -> bool:
    """Whether the CI service checked this folder out for the job."""
    workspace = os.environ.get(service().workspace or "")
    return bool(workspace and Path(folder).is_relative_to(os.path.realpath(workspace)))


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false")
