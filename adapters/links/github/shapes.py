"""The fields of GitHub's answers that are used. Their names are GitHub's."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, Field

from adapters.links.github.targets import REPOSITORY


class User(BaseModel):
    login: str


class Label(BaseModel):
    name: str = ""


class Branch(BaseModel):
    ref: str


class Repository(BaseModel):
    full_name: Annotated[str, Field(pattern=re.compile(rf"^{REPOSITORY}\Z"))]
    private: bool


class Post(BaseModel):
    """`user` is missing once the account is deleted."""

    user: User | None = None
    body: str | None = None


class Comment(Post):
    created_at: datetime


class Issue(Comment):
    title: str
    state: str
    state_reason: str | None = None
    labels: list[Label | str] = []
    pull_request: object = None


class Pull(Issue):
    draft: bool = False
    merged: bool
    mergeable: bool | None = None
    head: Branch
    base: Branch
    changed_files: int
    additions: int
    deletions: int


class Review(Post):
    """One that is not yet submitted is a draft by the token's owner."""

    state: str
    submitted_at: datetime | None = None


class ReviewComment(Comment):
    """`line` is missing for a comment on a whole file, and for one on code that has changed since."""

    path: str
    line: int | None = None
    original_line: int | None = None


class ChangedFile(BaseModel):
    """`patch` is missing for a binary file, and for a change that GitHub finds too large."""

    filename: str
    status: str
    additions: int
    deletions: int
    previous_filename: str | None = None
    patch: str | None = None

    @property
    def only_renamed(self) -> bool:
        return self.status == "renamed" and not (self.additions or self.deletions)
