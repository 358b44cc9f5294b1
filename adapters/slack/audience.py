"""Who can read a channel. Slack is asked afresh each time, and any doubt gives the answer that shares less."""

import asyncio

from adapters.slack.allowance import Priority
from adapters.slack.api import Api, Payload
from adapters.slack.directory import is_guest_or_stranger
from bot.ports.chat import ChatError

PAGE_SIZE = 999
MOST_PAGES = 5
MOST_LOOKUPS = 5  # of one person each

_SHARED = ("is_shared", "is_ext_shared", "is_org_shared", "is_pending_ext_shared", "pending_shared")


async def has_outsiders(api: Api, channel: str) -> bool:
    try:
        if any(map((await _channel(api, channel)).get, _SHARED)):
            return True
        members, whole = await _members(api, channel)
        if not whole:
            return True
        people = await _from_member_list(api, members)
        if len(rest := members - people.keys()) > MOST_LOOKUPS:
            return True
        others = await asyncio.gather(
            *(api.call("users.info", priority=Priority.NEEDED_NOW, user=id) for id in rest)
        )
    except ChatError:
        return True
    everyone = [*people.values(), *(reply["user"] for reply in others)]
    return any(is_guest_or_stranger(api.me, each) for each in everyone if not each.get("deleted"))


async def is_public_and_joined(api: Api, channel: str) -> bool:
    try:
        record = await _channel(api, channel)
    except ChatError:
        return False
    workspaces = record.get("shared_team_ids") or [record.get("context_team_id", api.me.team)]
    return record.get("is_private") is False and bool(record.get("is_member")) and api.me.team in workspaces


async def _channel(api: Api, channel: str) -> Payload:
    return dict(
        (await api.call("conversations.info", priority=Priority.NEEDED_NOW, channel=channel))["channel"]
    )


async def _members(api: Api, channel: str) -> tuple[set[str], bool]:
    """Return a channel's members, and whether those are all of them."""
    members: set[str] = set()
    cursor = None
    for _ in range(MOST_PAGES):
        page = await api.call(
            "conversations.members",
            priority=Priority.NEEDED_NOW,
            channel=channel,
            limit=PAGE_SIZE,
            cursor=cursor,
        )
        members.update(page["members"])
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            break
    return members, not cursor


async def _from_member_list(api: Api, wanted: set[str]) -> dict[str, Payload]:
    """Go through the workspace's people until few enough are left to look up one by one."""
    found: dict[str, Payload] = {}
    cursor = None
    for _ in range(MOST_PAGES):
        if len(wanted) - len(found) <= MOST_LOOKUPS:
            break
        page = await api.call("users.list", priority=Priority.NEEDED_NOW, limit=PAGE_SIZE, cursor=cursor)
        found |= {each["id"]: each for each in page["members"] if each["id"] in wanted}
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            break
    return found
