"""The Web API of the Slack stand-in: its methods, scopes, paging and faults."""

import asyncio
import json
import math
import re
import time
from collections import defaultdict, deque

from aiohttp import web

from tests.standins import slack_layout
from tests.standins.workspace import BOT, NO, YES

BOT_TOKEN, APP_TOKEN = "xoxb-stand-in", "xapp-stand-in"
TEAM, BOT_ID = "T0STANDIN", "B0STANDIN"
EMOJI = {YES: "white_check_mark", NO: "x", "🎉": "tada", "👍": "+1", "⏳": "hourglass_flowing_sand"}

# Each method's scope, as Slack's reference gives it, and the operation whose faults it suffers.
METHODS = {
    "apps.connections.open": (None, None),
    "auth.test": (None, None),
    "chat.delete": ("chat:write", "delete"),
    "chat.postEphemeral": ("chat:write", None),
    "chat.postMessage": ("chat:write", "post"),
    "chat.update": ("chat:write", "edit"),
    "conversations.history": ("channels:history", "read"),
    "conversations.info": ("channels:read", None),
    "conversations.members": (None, None),  # Its scope depends on the kind of channel.
    "conversations.open": ("im:write", None),
    "conversations.replies": ("channels:history", "read"),
    "files.completeUploadExternal": ("files:write", None),
    "files.delete": ("files:write", None),
    "files.getUploadURLExternal": ("files:write", None),
    "files.info": ("files:read", None),
    "pins.add": ("pins:write", "pin"),
    "pins.list": ("pins:read", None),
    "pins.remove": ("pins:write", "pin"),
    "reactions.add": ("reactions:write", "react"),
    "reactions.remove": ("reactions:write", "react"),
    "reactions.get": ("reactions:read", None),
    "users.conversations": (None, "membership"),  # Its scopes depend on the types that are asked for.
    "users.info": ("users:read", None),
    "users.list": ("users:read", None),
    "views.open": (None, None),
    "views.publish": (None, None),
}

_JSON_ARGUMENTS = ("blocks", "metadata", "view", "files", "file_ids")
_SWITCHES = ("reply_broadcast", "unfurl_links", "unfurl_media", "include_all_metadata")


def make_id(prefix, name):
    """An id spells out its name, so that a payload written by hand can mention anyone."""
    return prefix + name.encode().hex().upper()


def name_of(id):
    return bytes.fromhex(id[1:]).decode()


def is_direct(channel):
    return channel.startswith("D")


def json_response(**fields):
    return web.json_response({"ok": "error" not in fields, **fields})


def _rate_limited(seconds):
    headers = {"Retry-After": str(seconds)}
    return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)


class RefusalError(Exception):
    def __init__(self, error, **details):
        self.reply = {"error": error, **details}


class WebApi:
    def __init__(self, slack):
        self.slack = slack
        self._uploads = {}
        self._admitted = defaultdict(deque)  # the times of the last minute's requests, by method

    async def answer(self, request):
        method = request.match_info["method"]
        arguments = await _arguments(request)
        self.slack.calls[method] += 1
        if method not in METHODS:
            self.slack.violations.append(f"unknown method {method}")
            return json_response(error="unknown_method")
        if seconds := self._seconds_over_limit(method):
            self.slack.rate_limited[method] += 1
            return _rate_limited(seconds)
        operation = METHODS[method][1]
        if seconds := self.slack.latency + (self.slack.delay if operation == "post" else 0):
            await asyncio.sleep(seconds)
        fault = self.slack.next_fault(operation)
        if (response := self.interruption(fault)) is not None:
            return response
        try:
            self._admit(request, method, arguments, fault)
            response = json_response(**getattr(self, method.replace(".", "_"))(**arguments) or {})
        except RefusalError as refusal:
            response = json_response(**refusal.reply)
        if self.slack.tells_scopes:
            response.headers["x-oauth-scopes"] = ",".join(sorted(self.slack.scopes))
        if fault == "lost_reply":
            request.transport.abort()
        return response

    def interruption(self, fault):
        if fault == "rate_limit":
            return _rate_limited(self.slack.retry_after)
        if fault == "outage":
            return web.Response(status=503, text="<h1>Service unavailable</h1>", content_type="text/html")
        return None

    def _seconds_over_limit(self, method):
        """Posting is left out, since Slack limits it by the channel and not by the method."""
        if not self.slack.rate_limit or method == "chat.postMessage":
            return 0
        times, now = self._admitted[method], time.monotonic()
        while times and times[0] <= now - 60:
            times.popleft()
        if len(times) >= self.slack.rate_limit:
            return math.ceil(times[0] + 60 - now)
        times.append(now)
        return 0

    def _admit(self, request, method, arguments, fault):
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if request.headers.get("Authorization") != f"Bearer {token}":
            raise RefusalError("invalid_auth")
        scope, direct = METHODS[method][0], is_direct(arguments.get("channel", ""))
        if direct and scope == "channels:history":
            scope = "im:history"
        if scope and (fault == "forbidden" or scope not in self.slack.scopes):
            raise RefusalError("missing_scope", needed=scope)
        if method in self.slack.refusals:
            raise RefusalError(self.slack.refusals[method])
        outside = arguments.get("channel") in self.slack.uninvited and method != "conversations.info"
        if fault == "not_member" or outside:
            raise RefusalError("channel_not_found" if direct else "not_in_channel")
        if (
            direct
            and method == "chat.postMessage"
            and name_of(arguments["channel"]) in self.slack.unreachable
        ):
            raise RefusalError("messages_tab_disabled")
        if fault == "locked":
            raise RefusalError(
                "restricted_action_thread_locked" if "thread_ts" in arguments else "is_archived"
            )
        if fault == "pins_full":
            raise RefusalError("too_many_pins")
        if fault == "layout_refused" and arguments.get("blocks"):
            raise RefusalError("invalid_blocks")

    def _check(self, faults, error="invalid_blocks"):
        if faults := list(faults):
            self.slack.violations += faults
            raise RefusalError(error)

    def _message(self, channel, ts, error="message_not_found"):
        if not (post := self.slack.messages.in_channel(channel).get(ts)):
            raise RefusalError(error)
        return post

    def _page(self, posts, oldest="0", latest="inf", cursor="0", limit="100", include_all_metadata=False):
        posts = [post for post in posts if float(oldest) < float(post.id) < float(latest)]
        end = int(cursor) + min(int(limit), self.slack.page_size)
        return {
            "messages": [self.slack.wire(post, include_all_metadata) for post in posts[int(cursor) : end]],
            "has_more": end < len(posts),
            "response_metadata": {"next_cursor": str(end) if end < len(posts) else ""},
        }

    def auth_test(self):
        user = make_id("U", BOT)
        return {"url": "https://stand-in.slack.com/", "team_id": TEAM, "user_id": user, "bot_id": BOT_ID}

    def apps_connections_open(self):
        return {"url": self.slack.sockets.issue(self.slack.url)}

    def users_info(self, user):
        if not re.fullmatch("U([0-9A-F]{2})+", user):
            raise RefusalError("user_not_found")
        name = name_of(user)
        person = {
            "id": user,
            "team_id": TEAM,
            "name": name.lower(),
            "is_bot": name == BOT,
            "is_restricted": name in self.slack.outsiders,
            "profile": {"display_name": "", "real_name": name},
        }
        return {"user": person | self.slack.profiles.get(name, {})}

    def users_list(self, cursor="0", limit="100"):
        people = sorted(self.slack.people.union(*self.slack.members.values()))
        end = int(cursor) + min(int(limit), self.slack.page_size)
        return {
            "members": [self.users_info(make_id("U", each))["user"] for each in people[int(cursor) : end]],
            "response_metadata": {"next_cursor": str(end) if end < len(people) else ""},
        }

    def users_conversations(self, user, types, cursor="0", limit="100"):
        """A private channel is listed only if the bot is in it too."""
        slack, wanted = self.slack, types.split(",")
        for kind, scope in (("public_channel", "channels:read"), ("private_channel", "groups:read")):
            if kind in wanted and scope not in slack.scopes:
                raise RefusalError("missing_scope", needed=scope)
        joined = [
            channel
            for channel in slack.channels
            if name_of(user) in slack.members.get(channel, [name_of(user)])
            and ("private_channel" if channel in slack.members else "public_channel") in wanted
            and not (channel in slack.members and channel in slack.uninvited)
        ]
        end = int(cursor) + min(int(limit), slack.page_size)
        return {
            "channels": [self.conversations_info(each)["channel"] for each in joined[int(cursor) : end]],
            "response_metadata": {"next_cursor": str(end) if end < len(joined) else ""},
        }

    def conversations_info(self, channel):
        private = channel[0] == "G" or channel in self.slack.members
        person, topic = self.slack.topics.get(channel, ("", ""))
        record = {
            "id": channel,
            "name": name_of(channel),
            "is_private": private,
            "is_member": channel not in self.slack.uninvited,
            "context_team_id": TEAM,
            "topic": {
                "value": slack_layout.escape(topic),
                "creator": person and self.slack.user_id(person),
                "last_set": 1_700_000_000 if topic else 0,
            },
            "purpose": {"value": "", "creator": "", "last_set": 0},
        }
        return {"channel": record | self.slack.channel_fields.get(channel, {})}

    def conversations_members(self, channel, cursor="0", limit="100"):
        scope = "groups:read" if channel in self.slack.members else "channels:read"
        if scope not in self.slack.scopes:
            raise RefusalError("missing_scope", needed=scope)
        people = sorted(self.slack.members.get(channel, self.slack.people))
        end = int(cursor) + min(int(limit), self.slack.page_size)
        return {
            "members": [make_id("U", person) for person in people[int(cursor) : end]],
            "response_metadata": {"next_cursor": str(end) if end < len(people) else ""},
        }

    def conversations_open(self, users):
        return {"channel": {"id": make_id("D", name_of(users))}}

    def conversations_history(self, channel, **paging):
        posts = [p for p in self.slack.messages.in_channel(channel).values() if p.broadcast or not p.thread]
        # With `oldest` alone, the first page is the one nearest to it. Each page is still newest first.
        forward = "oldest" in paging and "latest" not in paging
        page = self._page(sorted(posts, key=lambda post: post.id, reverse=not forward), **paging)
        page["messages"].sort(key=lambda message: message["ts"], reverse=True)
        return page

    def conversations_replies(self, channel, ts, **paging):
        opener = self._message(channel, ts, "thread_not_found")
        page = self._page(self.slack.messages.replies(channel, ts), **paging)
        # Slack puts the opener at the top of every page.
        page["messages"].insert(0, self.slack.wire(opener, paging.get("include_all_metadata")))
        return page

    def chat_postMessage(self, channel, thread_ts="", reply_broadcast=False, username="", **message):
        self._check(slack_layout.message_faults(message))
        linked = self._linked_files(message)
        # A reply to a deleted message lands in the channel, with no error.
        thread = thread_ts if thread_ts in self.slack.messages.in_channel(channel) else ""
        post = self.slack.say(BOT, "", channel, thread, broadcast=reply_broadcast)
        post.speaker = username if "chat:write.customize" in self.slack.scopes else ""
        show(post, message)
        if post.links and (message.get("unfurl_links", True) or message.get("unfurl_media", True)):
            post.pings = True
        post.notified = {name_of(id) for id in slack_layout.read(message).mentioned}
        if self.slack.previews_messages and (cited := [url for url in post.links if "/archives/" in url]):
            post.payload["attachments"] = [{"is_msg_unfurl": True, "from_url": url} for url in cited]
        if self.slack.links_share_files:
            self._share(post, linked)
        if is_direct(channel) and "metadata" not in message:  # A table's posts all have metadata.
            post.answer = True
            self.slack.show_privately(name_of(channel), post)
        return {"channel": channel, "ts": post.id, "message": self.slack.wire(post, metadata=True)}

    def _linked_files(self, message):
        """A file's permalink brings the file with it, whatever the unfurl flags say."""
        sent = json.dumps([message.get("text"), message.get("blocks")])
        linked = re.findall(r"https://stand-in\.slack\.com/files/(\w+)", sent)
        if linked and self.slack.file_links_blocked:
            raise RefusalError("slack_connect_file_link_sharing_blocked")
        return [id for id in dict.fromkeys(linked) if id in self.slack.files]

    def _share(self, post, ids):
        for described, data in (self.slack.files[id] for id in ids):
            post.files[described["name"]] = data
            post.payload["files"] = [*post.payload.get("files", ()), described]

    def chat_update(self, channel, ts, file_ids=(), **message):
        self._check(slack_layout.message_faults(message))
        self._linked_files(message)
        post = self._message(channel, ts)
        if post.author != BOT:
            raise RefusalError("cant_update_message")
        show(post, post.payload | message)
        self._share(post, file_ids)
        return {"channel": channel, "ts": ts}

    def chat_delete(self, channel, ts):
        self.slack.messages.remove(self._message(channel, ts))

    def chat_postEphemeral(self, channel, user, thread_ts="", **message):
        self._check(slack_layout.message_faults(message))
        if name_of(user) not in self.slack.members.get(channel, [name_of(user)]):
            raise RefusalError("user_not_in_channel")
        posts = self.slack.messages.in_channel(channel).values()
        # In a thread that has no replies, Slack reports success and shows nothing.
        if not thread_ts or any(post.thread == thread_ts for post in posts):
            self.slack.private_post(name_of(user), channel, thread_ts, message)

    def reactions_add(self, channel, timestamp, name):
        emoji = next(emoji for emoji in EMOJI if EMOJI[emoji] == name)
        people = self._message(channel, timestamp).reactions[emoji]
        if BOT in people:
            raise RefusalError("already_reacted")
        people.add(BOT)

    def reactions_remove(self, channel, timestamp, name):
        emoji = next(emoji for emoji in EMOJI if EMOJI[emoji] == name)
        people = self._message(channel, timestamp).reactions[emoji]
        if BOT not in people:
            raise RefusalError("no_reaction")
        people.remove(BOT)

    def reactions_get(self, channel, timestamp, full=False):
        return {"type": "message", "message": self.slack.wire(self._message(channel, timestamp))}

    def pins_add(self, channel, timestamp):
        post = self._message(channel, timestamp)
        if post.pinned:
            raise RefusalError("already_pinned")
        post.pinned = True

    def pins_list(self, channel):
        pinned = [post for post in self.slack.messages.in_channel(channel).values() if post.pinned]
        return {
            "items": [{"type": "message", "channel": channel, "message": self.slack.wire(p)} for p in pinned]
        }

    def pins_remove(self, channel, timestamp):
        post = self._message(channel, timestamp)
        if not post.pinned:
            raise RefusalError("no_pin")
        post.pinned = False

    def views_open(self, trigger_id, view):
        self._check(slack_layout.view_faults(view), "invalid_arguments")
        if not (person := self.slack.triggers.pop(trigger_id, None)):
            raise RefusalError("expired_trigger_id")
        self.slack.views[person] = view
        self.slack.form_text[person] = slack_layout.read_view(view)
        self.slack.forms[person] = {name: _preset(each) for name, each in inputs_of(view).items()}

    def views_publish(self, user_id, view):
        self._check(slack_layout.view_faults(view), "invalid_arguments")
        self.slack.homes[name_of(user_id)] = slack_layout.read(view).text

    def files_info(self, file):
        if file not in self.slack.files:
            raise RefusalError("file_not_found")
        unscanned = self.slack.calls["files.info"] <= self.slack.scan_calls
        return {"file": self.slack.files[file][0] | ({"mimetype": ""} if unscanned else {})}

    def files_getUploadURLExternal(self, filename, length):
        id = f"FUP{len(self._uploads)}"
        self._uploads[id] = {"name": filename, "length": int(length)}
        return {"file_id": id, "upload_url": f"{self.slack.url}/upload/{id}"}

    async def upload(self, request):
        self._uploads[request.match_info["id"]]["data"] = await request.read()
        return web.Response(text="OK")

    def files_delete(self, file):
        if not self.slack.files.pop(file, None):
            raise RefusalError("file_not_found")

    def files_completeUploadExternal(self, files, channel_id=""):
        uploads = [self._uploads[file["id"]] for file in files]
        if not re.match("D|$", channel_id) or any(len(each["data"]) != each["length"] for each in uploads):
            self._check(["a malformed upload"], "invalid_arguments")
        contents = {each["name"]: each["data"] for each in uploads}
        if not channel_id:
            for file, each in zip(files, uploads, strict=True):
                self.slack.host(each["name"], each["data"], {"id": file["id"], "user": make_id("U", BOT)})
        else:
            self.slack.private_post(name_of(channel_id), channel_id, files=contents)
        return {"files": files}


def inputs_of(view):
    return {block["block_id"]: block["element"] for block in view["blocks"] if block["type"] == "input"}


def _preset(element):
    if "initial_user" in element:
        return name_of(element["initial_user"])
    chosen = element.get("initial_option", {}).get("value")
    return chosen or element.get("initial_date") or element.get("initial_value", "")


def show(post, message):
    """Make a post look as Slack would show this message."""
    reading = slack_layout.read(message)
    post.text, post.links, post.pings = reading.text, reading.links, reading.pings
    post.buttons = reading.buttons
    post.payload = {
        name: message[name] for name in ("text", "blocks", "metadata", "files") if name in message
    }


async def _arguments(request):
    if request.content_type == "application/json":
        return await request.json()
    form = {**request.query, **await request.post()}
    decoded = {name: json.loads(form[name]) for name in _JSON_ARGUMENTS if name in form}
    return form | decoded | {name: form[name] in ("true", "1") for name in _SWITCHES if name in form}
