"""GitHub's REST API, as far as links and searches need it: from its OpenAPI description, and its pages on paging,
searching, redirects and rate limits. It is laid out as GitHub Enterprise is, with the API under /api/v3.

    async with GitHub() as github:
        link = github.pull("acme/billing", 12, "Retry charges", files={"pay.py": "@@ -1 +1 @@\\n-a\\n+b"})
        configure(github.toml("acme/billing"))  # and set github.env()
"""

import json
import math
import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from urllib.parse import quote

from aiohttp import web
from jsonschema_rs import Draft202012Validator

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
    renamed_branches: dict = field(default_factory=dict)


class GitHub(Server):
    TOKEN = "dummy-github-token"

    def __init__(self):
        self.requests, self.violations = [], []
        self.failures = {}
        """By the end of a path, the responses that it gives before it answers properly."""
        self.searches_time_out = self.ignores_scopes = False
        self._repositories, self._posts = {}, 0
        self._searches = defaultdict(list)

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

    def comment(self, repository, number, body, by="analyst", **fields):
        """Returns the comment, for a test to edit."""
        comment = self._post(by, body) | fields
        self.repository(repository).lists["issues", number, "comments"].append(comment)
        return comment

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
        created = f"{written:%Y-%m-%dT%H:%M:%SZ}"
        return {"id": self._posts, "user": by and {"login": by}, "body": body, "created_at": created}

    def routes(self):
        issue, pull = REPOSITORY + "/issues/{issue_number}", REPOSITORY + "/pulls/{pull_number}"
        handlers = {
            "/rate_limit": lambda request: web.json_response({"resources": {}}),
            **dict.fromkeys([REPOSITORY, BY_ID], self._describe),
            **dict.fromkeys([f"{REPOSITORY}/{each}" for each in ("commits", "issues", "pulls")], self._empty),
            **dict.fromkeys(["/search/issues", "/search/code"], self._search),
            REPOSITORY + "/issues/comments/{comment_id}": self._comment,
            issue: self._issue,
            pull: self._pull,
            **dict.fromkeys(
                [f"{issue}/comments", f"{pull}/comments", f"{pull}/reviews", f"{pull}/files"], self._list
            ),
            REPOSITORY + "/contents/{path}": self._contents,
        }
        return [
            *(
                web.get(API + template.replace("{path}", "{path:.*}"), self._serving(template, handler))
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

    def _comment(self, request):
        lists = self._held(request).lists
        comments = {each["id"]: each for key in lists if key[0] == "issues" for each in lists[key]}
        return web.json_response(comments[int(request.match_info["comment_id"])])

    def _search(self, request):
        kind, signed_in = request.url.name, "Authorization" in request.headers
        if kind == "code" and not signed_in:
            return error(401, "Requires authentication")
        self._searches[kind] = [*(at for at in self._searches[kind] if at > time.time() - 60), time.time()]
        if len(self._searches[kind]) > (30 if signed_in and kind == "issues" else 10):
            self.violations.append(f"Too many searches of {kind} in a minute")
            return limit_reached(60)
        query = _Query(request.query["q"])
        if problem := query.problem(kind):
            self.violations.append(problem)
            return error(422, problem)
        visible = [each for each in self._repositories.values() if signed_in or not each.private]
        if not (scope := [each for each in visible if query.covers(each.name) or self.ignores_scopes]):
            return error(422, "Validation Failed")
        find = self._matching_files if kind == "code" else self._matching_issues
        items = [item for held in scope for item in find(held, query)]
        if "text-match" not in request.headers["Accept"]:
            items = [{key: item[key] for key in item.keys() - {"text_matches"}} for item in items]
        page = items[: min(100, int(request.query.get("per_page", 30)))]
        return web.json_response(
            {"total_count": len(items), "incomplete_results": self.searches_time_out, "items": page}
        )

    def _matching_issues(self, held, query):
        address = f"{self.url}{API}/repositories/{held.id}/issues"
        for number, issue in held.issues.items():
            if not issue or ("pull_request" in issue) == ("is:issue" in query.qualifiers):
                continue
            texts = [(f"{address}/{number}", "Issue", name, issue[name]) for name in ("title", "body")]
            comments = held.lists["issues", number, "comments"]
            texts += [
                (f"{address}/comments/{each['id']}", "IssueComment", "body", each["body"])
                for each in comments
            ]
            if matches := query.text_matches(texts):
                yield issue | {
                    "repository_url": f"{self.url}{API}/repos/{held.name}",
                    "text_matches": matches,
                }

    def _matching_files(self, held, query):
        repository = {"full_name": held.name, "private": held.private}
        for (ref, path), data in held.files.items():
            address = f"{self.url}{API}/repositories/{held.id}/contents/{path}"
            texts = {"content": data.decode(errors="replace"), "path": path}
            matches = query.text_matches([(address, "FileContent", *each) for each in texts.items()])
            if matches and ref == "main" and len(data) < 384 * 1024:
                yield {"path": path, "repository": repository, "text_matches": matches}

    def _contents(self, request):
        held = self._held(request)
        if renamed := held.renamed_branches.get(request.query.get("ref")):
            # GitHub's description lists this 302 without saying where it leads, so its address is an assumption.
            path = f"{API}/repositories/{held.id}/contents/{request.match_info['path']}"
            raise web.HTTPFound(request.url.with_path(path).with_query(ref=f"refs/heads/{renamed}"))
        files, ref, path = (
            self._held(request).files,
            request.query.get("ref", "main").replace("HEAD", "main"),
            request.match_info["path"],
        )
        folder, entries = f"{path}/".lstrip("/"), {}
        for (branch, name), data in files.items():
            if branch == ref and name.startswith(folder):
                first, deeper, _ = name.removeprefix(folder).partition("/")
                kind = {"type": "dir", "size": 0} if deeper else {"type": "file", "size": len(data)}
                entries[first] = kind | {
                    "name": first,
                    "path": folder + first,
                    "git_url": self.url,
                    "_links": {},
                }
        if entries:
            return web.json_response(list(entries.values()))
        if request.headers["Accept"] != "application/vnd.github.raw+json":
            self.violations.append("Above 1 MB a file comes only in its raw form")
        return web.Response(body=files[ref, path], content_type="application/vnd.github.raw+json")


class _Query:
    """A search. All of its words must match, unless OR divides them. Any one of its scopes is enough."""

    def __init__(self, text):
        tokens = re.findall(r'"[^"]*"|\S+', text)
        self.qualifiers = [each for each in tokens if re.match(r"-?\w+:", each)]
        self._terms = [each for each in tokens if each not in self.qualifiers]
        self._choices = [
            each.replace('"', "").lower().split() for each in " ".join(self._terms).split(" OR ")
        ]

    def problem(self, kind):
        if len(" ".join(self._terms)) > 256:
            return "The search is longer than 256 characters"
        if sum(each in ("AND", "OR", "NOT") for each in self._terms) > 5:
            return "More than five AND / OR / NOT operators were used"
        if kind == "issues" and {"is:issue", "is:pull-request"}.isdisjoint(self.qualifiers):
            return "Query must include 'is:issue' or 'is:pull-request'"
        return "" if self._terms else "Must include at least one search term"

    def covers(self, repository):
        scopes = {each.lower() for each in self.qualifiers if each.startswith(("repo:", "org:"))}
        name = repository.lower()
        return not scopes or bool(scopes & {f"repo:{name}", f"org:{name.partition('/')[0]}"})

    def text_matches(self, texts):
        """`texts` are an item's fields, each as its object's address and type, its name and its text."""
        present = set(re.findall(r"\w+", " ".join(text or "" for *_, text in texts).lower()))
        words = [word for choice in self._choices if present.issuperset(choice) for word in choice]
        pattern = re.compile(rf"\b(?:{'|'.join(words)})\b", re.IGNORECASE)
        return [
            {"object_url": address, "object_type": kind, "property": name}
            | {
                "fragment": text[max(0, found.start() - 80) : found.end() + 80],
                "matches": [{"text": found[0]}],
            }
            for address, kind, name, text in texts
            if words and (found := pattern.search(text or ""))
        ]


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
