"""Slack on loopback: the Web API, files, response URLs and Socket Mode."""

import mimetypes
from collections import Counter, defaultdict
from datetime import UTC, date, datetime
from itertools import count

from aiohttp import web

from adapters.slack.platform import SlackPlatform
from bot.ports.chat import Place
from tests.standins import slack_layout
from tests.standins.server import until
from tests.standins.slack_api import (
    APP_TOKEN,
    BOT_ID,
    BOT_TOKEN,
    EMOJI,
    METHODS,
    TEAM,
    WebApi,
    inputs_of,
    is_direct,
    make_id,
    show,
)
from tests.standins.slack_layout import escape
from tests.standins.slack_sockets import Sockets
from tests.standins.workspace import BOT, Post, Workspace

LOGIN_PAGE = "<!DOCTYPE html><html><title>Slack</title><body>Sign in to your workspace</body></html>"


class Messages(list):
    """A list that `append`, `remove` and `clear` also keep by channel and thread, so that calls stay quick."""

    def __init__(self):
        self._channels = defaultdict(dict)
        self._threads = defaultdict(dict)

    def in_channel(self, channel):
        return self._channels[channel]

    def replies(self, channel, ts):
        return sorted(self._threads.get((channel, ts), {}).values(), key=lambda post: post.id)

    def append(self, post):
        super().append(post)
        self._channels[post.channel][post.id] = post
        self._threads[post.channel, post.thread][post.id] = post

    def remove(self, post):
        super().remove(post)
        del self._channels[post.channel][post.id]
        self._threads[post.channel, post.thread].pop(post.id, None)

    def clear(self):
        super().clear()
        self._channels.clear()
        self._threads.clear()


class StandIn(Workspace):
    """A post's `payload` overrides its wire fields. Its "files" are matched to the post's own by name."""

    name = "slack"

    def __init__(self):
        super().__init__()
        self.messages = Messages()
        self.sockets = Sockets()
        self.scopes = {scope for scope, _ in METHODS.values() if scope}
        self.scopes |= {"commands", "app_mentions:read", "chat:write.customize"}
        self.scopes |= {"groups:history", "groups:read", "im:history"}
        self.tells_scopes = True
        self.refusals = {}  # the error that a method always gives
        self.uninvited = set()  # channels that the bot is not in
        self.people = set()  # those who have been named
        self.profiles = {}  # further fields of users.info, by person
        self.calls = Counter()  # by method
        self.page_size = 1000
        self.rate_limit = None  # requests a minute for each method. Slack's is 50 for reading
        self.rate_limited = Counter()  # the requests that it refused, by method
        self.channel_fields = defaultdict(dict)  # further fields of conversations.info, by channel
        self.retry_after = 0
        self.latency = 0.0  # seconds that every call takes. Slack's is about 0.35
        self.scan_calls = 0  # how many files.info calls an upload's scan outlasts
        self.files = {}  # each file's description and bytes, by id
        self.links_share_files = True  # whether a file's permalink in a new message attaches the file
        self.previews_messages = False  # whether a link to a message is previewed in spite of the flags
        self.file_links_blocked = False  # as an admin can have it in Slack Connect
        self.triggers = {}  # unused trigger ids, and whose they are
        self.views = {}  # each person's open modal
        self.homes = {}  # what each person's Home tab shows
        self.channels = {}  # the ids of those that have been named, as its keys
        self._api = WebApi(self)
        self._response_urls = {}
        self._numbers = count(1)
        self._stamps = set()
        self._in_thread_only = {}

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api.answer),
            web.post("/upload/{id}", self._api.upload),
            web.get("/link/{ticket}", self.sockets.serve),
            web.get("/files-pri/{id}", self._download),
            web.post("/respond/{id}", self._respond),
            web.get("/", self._login),
        ]

    # Setting the scene

    def env(self):
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"{self.url}/api/",
        }

    def platform(self):
        return SlackPlatform(BOT_TOKEN, APP_TOKEN, f"{self.url}/api/")

    def channel(self, name="general"):
        self.channels[make_id("C", name)] = None
        return make_id("C", name)

    def direct(self, person):
        return make_id("D", person)

    def between(self, *people):
        """Direct messages that the bot is no part of. Their id looks like any other's, and commands work there."""
        channel = make_id("D", " and ".join(people))
        self.uninvited.add(channel)
        return channel

    def user_id(self, person):
        self.people.add(person)
        return make_id("U", person)

    def place(self, channel, thread=""):
        return Place(self.name, TEAM, channel, thread, private=is_direct(channel))

    def say(self, person, text, channel, thread="", **post):
        post = Post("", channel, thread, person, text, **post)
        post.id = self._stamp(post.sent)
        post.payload = {"text": escape(text), **post.payload}
        described = {file.get("name"): file for file in post.payload.get("files", [])}
        hosted = [self.host(name, data, described.get(name, {})) for name, data in post.files.items()]
        if hosted:
            others = [file for name, file in described.items() if name not in post.files]
            post.payload["files"] = hosted + others
        self.messages.append(post)
        return post

    def start_thread(self, person, text, channel, **post):
        return self.say(person, text, channel, **post).id

    def delete(self, post):
        """A message that has replies leaves a tombstone."""
        if self.messages.replies(post.channel, post.id):
            post.text, post.pinned = "This message was deleted.", False
            post.payload = {"subtype": "tombstone", "text": post.text, "user": "USLACKBOT", "hidden": True}
        else:
            super().delete(post)

    def share(self, channel, pending=False):
        """Share a channel with another company through Slack Connect, or only invite them."""
        marks = ["is_pending_ext_shared"] if pending else ["is_shared", "is_ext_shared"]
        self.channel_fields[channel] |= dict.fromkeys(marks, True)

    # What people do. Each gives whether the bot acknowledged, which one that is killed meanwhile does not.

    @property
    def connected(self):
        return bool(self.sockets.open)

    async def command(self, person, text, channel, thread="", *, verb="", files=None, repeat=1):
        text = escape(f"{verb} {text}".strip())
        if thread or files:
            return await self.mention(person, text, channel, thread, files=files, repeat=repeat)
        return await self.slash(person, text, channel, repeat=repeat)

    async def slash(self, person, wire_text, channel, repeat=1):
        body = {
            "command": "/roundtable",
            "text": wire_text,
            "team_id": TEAM,
            "channel_id": channel,
            "user_id": self.user_id(person),
            **self._ways_back(person, channel),
        }
        return await self._deliver("slash_commands", body, repeat)

    async def mention(self, person, wire_text, channel, thread="", files=None, repeat=1, payload=None):
        """The mention comes first, unless the text has `@Roundtable` in it."""
        typed = wire_text if f"@{BOT}" in wire_text else f"@{BOT} {wire_text}".strip()
        wire = {"text": typed.replace(f"@{BOT}", f"<@{self.user_id(BOT)}>"), **(payload or {})}
        post = self.say(
            person, slack_layout.unescape(typed), channel, thread, files=files or {}, payload=wire
        )
        if is_direct(channel):  # Slack sends no app_mention from there.
            return await self.message_im(self.wire(post), channel, repeat)
        event = self.wire(post) | {"type": "app_mention", "channel": channel}
        return await self._deliver("events_api", self.envelope(event), repeat)

    async def edit(self, post, text, editor=None):
        """Reword a message. In a channel, the bot hears of it only if the new words mention it."""
        before, mention = self.wire(post), f"<@{self.user_id(BOT)}>"
        edited = {"user": self.user_id(editor or post.author), "ts": self._stamp(datetime.now(UTC))}
        post.text = text
        post.payload |= {"text": escape(text).replace(f"@{BOT}", mention), "edited": edited}
        if is_direct(post.channel):
            change = {"subtype": "message_changed", "hidden": True, "ts": edited["ts"]}
            await self.message_im(
                change | {"message": self.wire(post), "previous_message": before}, post.channel
            )
        elif f"@{BOT}" in text:
            event = self.wire(post) | {"type": "app_mention", "channel": post.channel}
            await self._deliver("events_api", self.envelope(event))

    async def write_to_bot(self, person, text, thread="", files=None, repeat=1):
        """An ordinary message in a person's direct messages with the bot."""
        payload = {"subtype": "file_share"} if files else {}
        post = self.say(person, text, self.direct(person), thread, files=files or {}, payload=payload)
        return await self.message_im(self.wire(post), post.channel, repeat)

    async def message_im(self, message, channel, repeat=1):
        if "im:history" not in self.scopes:
            return False
        event = message | {"type": "message", "channel": channel, "channel_type": "im"}
        return await self._deliver("events_api", self.envelope(event), repeat)

    async def open_home(self, person):
        """What the tab shows once the bot has drawn it."""
        self.homes.pop(person, None)
        event = {"type": "app_home_opened", "user": self.user_id(person), "channel": self.direct(person)}
        await self._deliver("events_api", self.envelope(event | {"tab": "home"}))
        return await until(lambda: self.homes.get(person))

    async def leave(self, person, channel):
        self.members[channel].remove(person)
        event = {"type": "member_left_channel", "user": self.user_id(person), "channel": channel}
        await self._deliver("events_api", self.envelope(event))

    async def shortcut(self, person, post, callback="roundtable"):
        body = self._interaction("message_action", person, post.channel)
        return await self._deliver(
            "interactive", body | {"callback_id": callback, "message": self.wire(post)}
        )

    async def log_from_menu(self, person, post):
        return await self.shortcut(person, post, "decided")

    async def react(self, person, post, emoji):
        post.reactions[emoji].add(person)
        event = {
            "type": "reaction_added",
            "user": self.user_id(person),
            "reaction": EMOJI.get(emoji, emoji),
            "item": {"type": "message", "channel": post.channel, "ts": post.id},
        }
        # Slack names no author for a message that was posted under another name.
        author = {} if post.speaker else {"item_user": self.user_id(post.author)}
        return await self.sockets.deliver("events_api", self.envelope(event | author))

    async def press(self, person, post, label, channel=None):
        channel, private = channel or post.channel, post.id not in self.messages.in_channel(post.channel)
        container = {"type": "message", "message_ts": post.id, "channel_id": channel, "is_ephemeral": private}
        body = self._interaction("block_actions", person, channel) | {
            "container": container | ({"thread_ts": post.thread} if post.thread else {}),
            "actions": [{"block_id": "b1", **post.buttons[label]}],
        }
        return await self._deliver("interactive", body if private else body | {"message": self.wire(post)})

    async def submit(self, person, *, repeat=1, **fields):
        await until(lambda: person in self.forms)
        view, filled = self.views.pop(person), self.forms.pop(person) | fields
        inputs = inputs_of(view)
        values = {
            name: {inputs[name]["action_id"]: _state(inputs[name], value)} for name, value in filled.items()
        }
        body = {
            "type": "view_submission",
            "team": {"id": TEAM},
            "user": {"id": self.user_id(person), "team_id": TEAM},
            "view": view | {"id": f"V{next(self._numbers)}", "state": {"values": values}},
        }
        return await self._deliver("interactive", body, repeat)

    async def drop_socket(self):
        await self.sockets.drop()

    # The wire

    def wire(self, post, metadata=False):
        message = {"type": "message", "ts": post.id, "user": self.user_id(post.author)}
        if post.author == BOT:
            message["bot_id"] = BOT_ID
        if post.speaker:
            message |= {"subtype": "bot_message", "username": post.speaker, "user": None}
        if post.thread:
            message["thread_ts"] = post.thread
        if post.thread and post.broadcast:
            message["subtype"] = "thread_broadcast"
        if replies := self.messages.replies(post.channel, post.id):
            repliers = dict.fromkeys(
                BOT_ID if each.speaker else self.user_id(each.author) for each in replies
            )
            message |= {"thread_ts": post.id, "reply_count": len(replies), "latest_reply": replies[-1].id}
            message |= {"reply_users": list(repliers)[:5], "reply_users_count": len(repliers)}
        if post.pinned:
            message["pinned_to"] = [post.channel]
        message["reactions"] = [
            {
                "name": EMOJI.get(emoji, emoji),
                "users": sorted(map(self.user_id, people)),
                "count": len(people),
            }
            for emoji, people in post.reactions.items()
            if people
        ] or None
        message |= post.payload if metadata else post.payload | {"metadata": None}
        return {name: value for name, value in message.items() if value is not None}

    def envelope(self, event):
        return {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": f"Ev{next(self._numbers)}",
            "event": event,
        }

    def private_post(self, person, channel, thread="", message=None, files=None):
        """An answer that is sent to a broadcast reply's thread and then to its channel is one broadcast post."""
        post = Post(self._stamp(datetime.now(UTC)), channel, thread, BOT, "", files=files or {})
        show(post, message or {})
        twin = self._in_thread_only.pop((person, channel, post.text), None)
        if twin and not thread:
            twin.broadcast = True
            return
        if thread and any(
            each.broadcast and each.thread == thread for each in self.messages.in_channel(channel).values()
        ):
            self._in_thread_only[person, channel, post.text] = post
        self.show_privately(person, post)

    async def _deliver(self, kind, body, repeat=1):
        await until(lambda: self.connected)
        return all([await self.sockets.deliver(kind, body, attempt) for attempt in range(repeat)])

    def _stamp(self, moment):
        micros = int(moment.timestamp() * 1e6)
        while micros in self._stamps:
            micros += 1
        self._stamps.add(micros)
        return f"{micros // 10**6}.{micros % 10**6:06}"

    def _ways_back(self, person, channel):
        id = str(next(self._numbers))
        self.triggers[f"trigger.{id}"] = person
        self._response_urls[id] = [(person, channel)] * 5
        return {"trigger_id": f"trigger.{id}", "response_url": f"{self.url}/respond/{id}"}

    def _interaction(self, kind, person, channel):
        user = {"id": self.user_id(person), "team_id": TEAM}
        where = {"team": {"id": TEAM}, "channel": {"id": channel}}
        return {"type": kind, "user": user, **where, **self._ways_back(person, channel)}

    def host(self, name, data, described):
        id = described.get("id") or f"F{next(self._numbers)}"
        file = {
            "id": id,
            "name": name,
            "title": name,
            "mode": "hosted",
            "size": len(data),
            "mimetype": mimetypes.guess_type(name)[0] or "application/octet-stream",
            "url_private": f"{self.url}/files-pri/{id}",
            "url_private_download": f"{self.url}/files-pri/{id}?download=1",
            "permalink": f"https://stand-in.slack.com/files/{id}",
        } | described
        self.files[id] = file | {"file_access": "visible"}, data
        if file.get("file_access") == "check_file_info":
            return {"id": id, "mode": "file_access", "file_access": "check_file_info"}
        return file

    async def _respond(self, request):
        uses, message = self._response_urls[request.match_info["id"]], await request.json()
        faults = list(slack_layout.message_faults(message))
        if message.get("replace_original", True) or message.get("response_type") == "in_channel":
            faults.append("a private answer that replaces its message or shows in the channel")
        self.violations += faults
        if faults or not uses:
            return web.Response(
                status=400 if faults else 404, text="invalid_blocks" if faults else "used_url"
            )
        self.private_post(*uses.pop(), message=message)
        return web.Response(text="ok")

    async def _download(self, request):
        fault = self.next_fault("download")
        if (response := self._api.interruption(fault)) is not None:
            return response
        signed_in = request.headers.get("Authorization") == f"Bearer {BOT_TOKEN}"
        if not signed_in or "files:read" not in self.scopes or fault in ("forbidden", "not_member"):
            raise web.HTTPFound(f"/?redir={request.path}")
        if request.match_info["id"] not in self.files:
            raise web.HTTPNotFound
        file, data = self.files[request.match_info["id"]]
        if fault == "lost_reply":
            # After the headers, since an HTTP client repeats a GET that gets no answer at all.
            response = web.StreamResponse(headers={"Content-Length": str(len(data) + 1)})
            await response.prepare(request)
            request.transport.close()
            return response
        canvas = file.get("filetype") == "quip"
        return web.Response(body=data, content_type="text/html" if canvas else file["mimetype"])

    async def _login(self, request):
        return web.Response(text=LOGIN_PAGE, content_type="text/html")


def _state(element, value):
    if element["type"] == "users_select":
        return {"type": element["type"], "selected_user": make_id("U", value) if value else None}
    if element["type"] == "datepicker":
        value = value or element.get("initial_date")  # Slack's apps have no way to empty a picker.
        return {"type": element["type"], "selected_date": str(date.fromisoformat(value)) if value else None}
    if "options" not in element:
        return {"type": element["type"], "value": value or None}
    options = {option["value"]: option for option in element["options"]}
    return {"type": element["type"], "selected_option": options[value] if value else None}
