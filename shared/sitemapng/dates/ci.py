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
    "VERCEL": Service(None, "set the variable VERCEL_DEEP_CLONE to true"),
    "CI": Service(),
}


def service() -> Service | None:
    """The CI service that this runs on."""
    is_set = (os.environ.get(name, "").lower() not in ("", "0", "false") for name in _SERVICES)
    return next(
        (each for each, is_on in zip(_SERVICES.values(), is_set, strict=True) if is_on), None
    )


def is_in_workspace(folder: str) -> bool:
    """Whether the CI service checked this folder out for the job."""
    own = service()
    workspace = own and own.workspace and os.environ.get(own.workspace)
    return bool(workspace) and Path(folder).is_relative_to(os.path.realpath(workspace or ""))
