"""GitHub's REST API, as far as links need it: from its OpenAPI description, and its pages on paging,
redirects and rate limits. It is laid out as GitHub Enterprise is, with the API under /api/v3.

    async with GitHub() as github:
        link = github.pull("acme/billing", 12, "Retry charges", files={"pay.py": "@@ -1 +1 @@\\n-a\\n+b"})
        configure(github.toml("acme/billing"))  # and set github.env()
"""

import json
import math
import os
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from jsonschema import Draft202012Validator

from tests.standins.server import Server

OPENAPI = os.environ.get("GITHUB_OPENAPI")
"""A copy of api.github.com.json, from github/rest-api-description or npm's @octokit/openapi."""

API, REPOSITORY = "/api/v3", "/repos/{owner}/{repo}"
BY_ID = "/repositories/{id}"  # Where GitHub's redirects lead. Its description leaves this out.
BEGINNING = datetime(2026, 3, 2, 9, tzinfo=UTC)


@dataclass
class Repository:
    name: str
    id: int
    private: bool = False
    forbidden: set = field(default_factory=set)
    """The lists, such as "pulls", that the token has no permission for."""
    issues: dict = field(default_factory=dict)
    pulls: dict = field(default_factory=dict)
    lists: dict = field(default_factory=lambda: defaultdict(list))
    files: dict = field(default_factory=dict)
    transferred: dict = field(default_factory=dict)


class GitHub(Server):
    TOKEN = "dummy-github-token"

    def __init__(self):
        self.requests, self.violations = [], []
        self.failures = {}
        """By the end of a path, the responses that it gives before it answers properly."""
        self._repositories, self._posts = {}, 0

    def env(self):
        return {"ROUNDTABLE_GITHUB_TOKEN": self.TOKEN}

    def toml(self, *repositories):
        return f'[links]\ngithub_url = "{self.url}"\nrepositories = {json.dumps(repositories)}\n'

    @property
    def paths(self):
        return [request.path_qs.removeprefix(API) for request in self.requests]

    def repository(self, name):
        return self._repositories.setdefault(name.lower(), Repository(name, 100 + len(self._repositories)))

    def issue(self, repository, number, title, body=None, by="lead", **fields):
        """Returns its link, as do `pull` and `file`."""
        issue = self._post(by, body) | {"number": number, "title": title, "state": "open", "labels": []}
        self.repository(repository).issues[number] = issue | fields
        return f"{self.url}/{repository}/issues/{number}"

    def pull(self, repository, number, title, body=None, files=None, **fields):
        """`files` gives each file's patch, or None where GitHub would give none."""
        held = self.repository(repository)
        self.issue(repository, number, title, body, pull_request={"merged_at": None})
        changed = held.lists["pulls", number, "files"] = [_changed(*each) for each in (files or {}).items()]
        held.pulls[number] = {
            **{key: value for key, value in held.issues[number].items() if key != "pull_request"},
            **{key: sum(each[key] for each in changed) for key in ("additions", "deletions")},
            **{"head": {"ref": "change"}, "base": {"ref": "main"}, "changed_files": len(changed)},
            **{"merged": False, "mergeable": None, **fields},
        }
        return f"{self.url}/{repository}/pull/{number}"

    def comment(self, repository, number, body, by="analyst"):
        self.repository(repository).lists["issues", number, "comments"].append(self._post(by, body))

    def review(self, repository, number, state, body="", by="analyst"):
        review = self._post(by, body) | {"state": state}
        submitted = review.pop("created_at")
        review |= {} if state == "PENDING" else {"submitted_at": submitted}
        self.repository(repository).lists["pulls", number, "reviews"].append(review)

    def review_comment(self, repository, number, path, body, by="analyst", **fields):
        comment = self._post(by, body) | {"path": path, **fields}
        self.repository(repository).lists["pulls", number, "comments"].append(comment)

    def file(self, repository, path, data, ref="main"):
        self.repository(repository).files[ref, path] = data
        return f"{self.url}/{repository}/blob/{quote(ref)}/{quote(path)}"

    def rename(self, old, new):
        self._repositories[new.lower()] = self.repository(old)
        self.repository(old).name = new

    def transfer(self, repository, number, to, new_number):
        old, new = self.repository(repository), self.repository(to)
        new.issues[new_number] = old.issues.pop(number) | {"number": new_number}
        new.lists["issues", new_number, "comments"] = old.lists["issues", number, "comments"]
        old.transferred[number] = f"{self.url}{API}/repos/{to}/issues/{new_number}"

    def delete(self, repository, number):
        self.repository(repository).issues[number] = None

    def _post(self, by, body):
        self._posts += 1
        written = BEGINNING + timedelta(minutes=self._posts)
        return {"user": by and {"login": by}, "body": body, "created_at": f"{written:%Y-%m-%dT%H:%M:%SZ}"}

    def routes(self):
        issue, pull = REPOSITORY + "/issues/{issue_number}", REPOSITORY + "/pulls/{pull_number}"
        handlers = {
            "/rate_limit": lambda request: web.json_response({"resources": {}}),
            **dict.fromkeys([REPOSITORY, BY_ID], self._describe),
            **dict.fromkeys([f"{REPOSITORY}/{each}" for each in ("commits", "issues", "pulls")], self._empty),
            issue: self._issue,
            pull: self._pull,
            **dict.fromkeys(
                [f"{issue}/comments", f"{pull}/comments", f"{pull}/reviews", f"{pull}/files"], self._list
            ),
            REPOSITORY + "/contents/{path}": self._contents,
        }
        return [
            *(
                web.get(API + template.replace("{path}", "{path:.+}"), self._serving(template, handler))
                for template, handler in handlers.items()
            ),
            web.route("*", "/{rest:.*}", self._unknown),
        ]

    def _serving(self, template, handler):
        async def serve(request):
            self.requests.append(request)
            self.violations += _problems(template, request)
            if request.headers.get("Authorization") not in (None, f"Bearer {self.TOKEN}"):
                return error(401, "Bad credentials")
            for end, responses in self.failures.items():
                if responses and request.path.endswith(end):
                    return responses.pop(0)
            try:
                return handler(request)
            except KeyError:
                return error(404, "Not Found")

        return serve

    async def _unknown(self, request):
        self.requests.append(request)
        self.violations.append(f"{request.method} {request.path} is no operation")
        return error(404, "Not Found")

    def _held(self, request):
        """The repository that a request is about. One that may not be seen is not found."""
        if "id" in request.match_info:
            held = {str(each.id): each for each in self._repositories.values()}[request.match_info["id"]]
            name = held.name
        else:
            name = "{owner}/{repo}".format(**request.match_info)
            held = self._repositories[name.lower()]
        if held.private and "Authorization" not in request.headers:
            raise KeyError(name)
        if held.name.lower() != name.lower():
            moved = request.raw_path.replace(f"/repos/{name}", f"/repositories/{held.id}")
            raise web.HTTPMovedPermanently(self.url + moved)
        return held

    def _describe(self, request):
        held = self._held(request)
        return web.json_response({"id": held.id, "full_name": held.name, "private": held.private})

    def _empty(self, request):
        if request.url.name in self._held(request).forbidden:
            return error(403, "Resource not accessible by personal access token")
        return web.json_response([])

    def _issue(self, request):
        held, number = self._held(request), int(request.match_info["issue_number"])
        if number in held.transferred:
            raise web.HTTPMovedPermanently(held.transferred[number])
        issue = held.issues[number]
        return web.json_response(issue) if issue else error(410, "This issue was deleted")

    def _pull(self, request):
        return web.json_response(self._held(request).pulls[int(request.match_info["pull_number"])])

    def _list(self, request):
        held, (kind, number, name) = self._held(request), request.url.parts[-3:]
        items = held.lists[kind, int(number), name][: 3000 if name == "files" else None]
        size, page = min(100, int(request.query.get("per_page", 30))), int(request.query.get("page", 1))
        last = math.ceil(len(items) / size)
        others = {"prev": page - 1, "first": 1} if page > 1 else {}
        others |= {"next": page + 1, "last": last} if page < last else {}
        address = f"{self.url}{API}/repositories/{held.id}/{kind}/{number}/{name}?per_page={size}"
        link = ", ".join(f'<{address}&page={other}>; rel="{rel}"' for rel, other in others.items())
        return web.json_response(
            items[(page - 1) * size : page * size], headers={"Link": link} if link else {}
        )

    def _contents(self, request):
        files, ref, path = self._held(request).files, request.query["ref"], request.match_info["path"]
        if inside := [name for branch, name in files if branch == ref and name.startswith(f"{path}/")]:
            return web.json_response([{"path": name, "git_url": self.url, "_links": {}} for name in inside])
        if request.headers["Accept"] != "application/vnd.github.raw+json":
            self.violations.append("Above 1 MB a file comes only in its raw form")
        return web.Response(body=files[ref, path], content_type="application/vnd.github.raw+json")


def error(status, message, headers=None):
    return web.json_response({"message": message, "status": str(status)}, status=status, headers=headers)


def limit_reached(seconds):
    headers = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}
    return error(403, "API rate limit exceeded", headers)


def _changed(name, patch):
    signs = [line[:1] for line in (patch or "").splitlines()]
    counts = {"additions": signs.count("+"), "deletions": signs.count("-")}
    return {"filename": name, "status": "modified", **counts} | ({"patch": patch} if patch else {})


def _problems(template, request):
    found = [] if request.headers.get("User-Agent") else ["GitHub wants a User-Agent"]
    if request.headers.get("X-GitHub-Api-Version") not in ("2022-11-28", "2026-03-10"):
        found.append("no such version of the API")
    if OPENAPI and template != BY_ID:
        found += openapi_problems(template, {**request.match_info, **request.query})
    return found


def openapi_problems(template, parameters):
    if "get" not in description()["paths"].get(template, {}):
        return [f"{template} is no operation"]
    declared = list(map(resolved, description()["paths"][template]["get"].get("parameters", ())))
    schemas = {each["name"]: each["schema"] for each in declared}
    required = [each["name"] for each in declared if each.get("required")]
    typed = {
        name: int(value) if schemas.get(name, {}).get("type") == "integer" and value.isdigit() else value
        for name, value in parameters.items()
    }
    schema = {"properties": schemas, "required": required, "additionalProperties": False}
    return [f"{template}: {each.message}" for each in Draft202012Validator(schema).iter_errors(typed)]


@cache
def description():
    return json.loads(Path(OPENAPI).read_bytes())


def resolved(node):
    """What a `$ref` of the description stands for, or the node itself."""
    if "$ref" not in node:
        return node
    _, _, kind, name = node["$ref"].split("/")
    return resolved(description()["components"][kind][name])
