"""The Bolt app: it acknowledges each payload at once, then starts the work on it."""

import re
from collections.abc import Awaitable, Callable, Coroutine

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.logger.messages import warning_token_skipped

from adapters.slack.api import Api, Payload, sdk_log
from adapters.slack.events import COMMAND, SHORTCUT, SlackEvents
from adapters.slack.responder import FORM

Work = Coroutine[None, None, None]

# Bolt finds SLACK_BOT_TOKEN in the environment, and warns that it will use `authorize` instead, as we intend.
sdk_log.addFilter(lambda record: record.msg != warning_token_skipped())


def bolt_app(api: Api, events: SlackEvents, start: Callable[[Work], None]) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        me = api.me
        return AuthorizeResult(
            enterprise_id=me.enterprise or None, team_id=me.team, bot_user_id=me.user, bot_id=me.bot
        )

    def acknowledged(work: Callable[[Payload], Work]) -> Callable[..., Awaitable[None]]:
        async def listener(ack: AsyncAck, body: Payload) -> None:
            await ack()
            start(work(body))

        return listener

    app = AsyncApp(name="roundtable", authorize=authorize, logger=sdk_log)
    app.command(COMMAND)(acknowledged(events.command))
    app.event("app_mention")(acknowledged(events.mention))
    app.event("app_home_opened")(acknowledged(events.home_opened))
    app.event("member_left_channel")(acknowledged(events.draw_home))
    app.event("message")(acknowledged(events.direct_message))
    app.event("reaction_added")(acknowledged(events.reaction))
    app.message_shortcut(SHORTCUT)(acknowledged(events.shortcut))
    app.view_submission(SHORTCUT)(acknowledged(events.question))
    app.view_submission(FORM)(acknowledged(events.submission))
    app.block_action(re.compile(".*"))(acknowledged(events.press))
    return app
