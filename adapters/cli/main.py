"""The commands and their arguments. Each imports its work when it is run, so that `--help` is instant."""

import gc
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup
from typer.main import get_group

EVERYDAY = ("ask", "search", "demo", "help")
FOR_OPERATORS = ("setup", "doctor", "config", "serve", "worker", "usage", "backup", "move")


def _by_heading(commands: TyperGroup) -> dict[str, list[tuple[str, str]]]:
    """Each command's name and summary, under the heading that help lists it under."""
    advanced = [name for name in commands.commands if name not in EVERYDAY + FOR_OPERATORS]
    return {
        heading: [(name, commands.commands[name].get_short_help_str(200)) for name in names]
        for heading, names in {
            "Everyday": EVERYDAY,
            "Advanced": advanced,
            "For operators": FOR_OPERATORS,
        }.items()
    }


class _CommandsUnderHeadings(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, rows in _by_heading(self).items():
            with formatter.section(heading):
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_CommandsUnderHeadings,
    help="Model seats debate a question, and the verdict keeps its dissent.",
    no_args_is_help=True,
    epilog="Start with `roundtable demo`. `roundtable COMMAND --help` says what a command takes.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Id = Annotated[str, Argument(metavar="ID", help="A table's id, such as k3f9.")]
# The table's flags are parsed by the same code as in chat, so Typer has to let them through.
FREE_FLAGS = {"ignore_unknown_options": True}


@app.callback()
def _before_any_command() -> None:
    from adapters.cli.streams import guard_streams

    guard_streams()
    # Collect garbage less often: it takes a fifth of a short command's time, and pauses a busy server.
    gc.set_threshold(100_000)


@app.command()
def setup(
    yes: Annotated[
        bool, Option("--yes", "-y", help="Ask nothing: take tokens and keys from the environment.")
    ] = False,
    model: Annotated[str, Option(help="The default model: an alias, or provider/model-id.")] = "",
    session_cap: Annotated[str, Option(metavar="DOLLARS", help="The most that one table may cost.")] = "",
    person_cap: Annotated[str, Option(metavar="DOLLARS", help="The most for one person in a day.")] = "",
    workspace_cap: Annotated[
        str, Option(metavar="DOLLARS", help="The most for a workspace in a month.")
    ] = "",
    admin: Annotated[
        str, Option(metavar="ID", help="Make this person an admin, by their id in the chat.")
    ] = "",
) -> None:
    """Connect a platform and a model, and write .env and roundtable.toml."""
    from adapters.cli import console, setup

    choices = {
        "defaults.model": model,
        "caps.session": session_cap,
        "caps.person_day": person_cap,
        "caps.workspace_month": workspace_cap,
        "access.admins": admin,
    }
    console.run(lambda config: setup.setup(config, choices, guided=not yes))


@app.command()
def doctor(
    live: Annotated[
        str,
        Option(
            metavar="CHANNEL_ID", help="Also post in this channel and call each model, which costs money."
        ),
    ] = "",
    models: Annotated[
        bool, Option("--models", help="Call each model, which costs money. It needs no chat platform.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Check the settings, the database, the platforms and the models."""
    from adapters.cli import console, doctor

    if not doctor.settings_load():
        raise typer.Exit(1)
    console.run(lambda config: doctor.doctor(config, live, yes, call_models=models))


@app.command()
def config(
    every: Annotated[bool, Option("--all", help="Also show those that are at their defaults.")] = False,
    json: Annotated[bool, Option("--json", help="Print every setting as JSON.")] = False,
) -> None:
    """Show the settings that were changed and where, with secrets hidden."""
    from adapters.cli import console, effective

    console.run(lambda config: effective.show(config, json, every=every))


@app.command()
def serve(local: Annotated[bool, Option("--local", help="Offer the small local model.")] = False) -> None:
    """Run the bot on every platform that has a token."""
    from adapters.cli import console, serve, wiring

    console.run(lambda config: serve.serve(wiring.with_local_model(config) if local else config), stopped=0)


@app.command()
def mcp(
    channel: Annotated[
        list[str] | None, Option(metavar="ID", help="Also let it read this channel's decisions. Repeatable.")
    ] = None,
    limit: Annotated[
        str, Option(metavar="DOLLARS", help="The most that a table may cost if the client cannot ask you.")
    ] = "0",
) -> None:
    """Let a coding agent read the decisions and convene a table, by MCP on standard input and output."""
    from adapters.cli import agents, console

    console.run(lambda config: agents.serve_stdio(config, channel or [], limit))


@app.command()
def demo(
    yes: Yes = False,
    json: Json = False,
    ask_team: Annotated[
        bool, Option("--ask-team", help="Have the table ask you its questions first.")
    ] = False,
) -> None:
    """Try it on an example thread."""
    from adapters.cli import ask, console

    console.run(lambda config: ask.demo(config, ask.AskOptions(yes, json), ask_team=ask_team))


@app.command(context_settings=FREE_FLAGS)
def ask(
    words: Annotated[
        list[str], Argument(metavar="QUESTION [TABLE FLAGS]", help="See `roundtable help flags`.")
    ],
    file: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Evidence: a file, an allowed link, or - for standard input. Repeatable."
        ),
    ] = None,
    search: Annotated[
        list[Path] | None,
        Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Have the chair look for facts in this folder. Repeatable.",
        ),
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    json: Json = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the card, and call no model.")] = False,
    fail_on: Annotated[
        list[str] | None, Option(metavar="RESULTS", help="Exit 3 on any of: against,split,provisional.")
    ] = None,
) -> None:
    """Have model seats debate a question, and print their verdict."""
    from adapters.cli import ask, console, scripting

    console.run(
        lambda config: ask.ask(
            config,
            ask.question_from_arguments(words),
            file or [],
            ask.AskOptions(yes, json, dry_run, scripting.results_named(fail_on or []), search or ()),
        )
    )


@app.command()
def again(session: Id, yes: Yes = False, json: Json = False) -> None:
    """Reconvene a table that sat in the terminal."""
    from adapters.cli import ask, console

    console.run(lambda config: ask.again(config, session, ask.AskOptions(yes, json)))


@app.command(context_settings=FREE_FLAGS)
def followup(
    session: Id,
    words: Annotated[list[str], Argument(metavar="TEXT", help="Begin with a seat's name to ask that seat.")],
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    json: Json = False,
) -> None:
    """Ask the chair or a seat about a table that sat in the terminal."""
    from adapters.cli import ask, console

    console.run(lambda config: ask.follow_up(config, session, " ".join(words), ask.AskOptions(yes, json)))


@app.command(context_settings=FREE_FLAGS)
def answer(session: Id, words: Annotated[list[str], Argument(metavar="TEXT")]) -> None:
    """Add an answer to a table's questions, for `again` to take in."""
    from adapters.cli import answering, console

    console.run(lambda config: answering.answer(config, session, " ".join(words)))


@app.command()
def search(
    words: Annotated[list[str] | None, Argument(metavar="[WORDS]")] = None,
    channel: Annotated[str, Option(metavar="ID", help="Only this channel's.")] = "",
    asker: Annotated[str, Option(metavar="NAME", help="Only those that this person asked for, or me.")] = "",
    since: Annotated[str, Option(metavar="DATE", help="From this day, such as 2026-03-01.")] = "",
    until: Annotated[str, Option(metavar="DATE", help="Up to and including this day.")] = "",
    format_: Annotated[str, Option("--format", metavar="NAME", help="Such as panel.")] = "",
    outcome: Annotated[str, Option(metavar="NAME", help="adopted, rejected or deferred.")] = "",
    page: Annotated[str, Option(metavar="NUMBER")] = "1",
    everywhere: Annotated[
        bool, Option("--everywhere", help="Every channel, which is the default here.")
    ] = False,
    json: Json = False,
) -> None:
    """Find past decisions, or list the latest."""
    from adapters.cli import browsing, console
    from bot.commands.search import Filters

    filters = Filters(asker, since, until, format_, outcome, page)
    console.run(
        lambda config: browsing.search(config, words or [], filters, "" if everywhere else channel, json)
    )


@app.command()
def why(question: Annotated[list[str], Argument(help="Such as: Why did we choose Terraform?")]) -> None:
    """Answer a question from the decision log, with checked quotations. No table sits."""
    from adapters.cli import chat_commands, console

    # Unquoted, as in `roundtable why did we choose this`, the command's name is the question's first word.
    words = (
        ["Why", *question]
        if question[0] in ("did", "do", "does", "is", "are", "was", "were", "not")
        else question
    )
    console.run(lambda config: chat_commands.why(config, " ".join(words)))


@app.command()
def decided(
    words: Annotated[list[str], Argument(help="What was decided, because why.")],
    supersedes: Annotated[str, Option(metavar="ID", help="The decision that it replaces.")] = "",
) -> None:
    """Log a decision that the team made by itself. No model is called."""
    from adapters.cli import chat_commands, console

    console.run(lambda config: chat_commands.decided(config, " ".join(words), supersedes))


@app.command()
def show(session: Id, json: Json = False) -> None:
    """Show a past verdict in full."""
    from adapters.cli import browsing, console

    console.run(lambda config: browsing.show(config, session, json))


@app.command()
def outcome(
    session: Id,
    result: Annotated[str, Argument(metavar="adopted|rejected|deferred|worked|mixed|failed")],
    note: Annotated[str, Option(help="What was done, or why not.")] = "",
    owner: Annotated[
        str | None, Option(help="Who sees it through: their id in the chat, or a name for a table held here.")
    ] = None,
    due: Annotated[str | None, Option(metavar="DATE", help="When to ask whether it worked.")] = None,
    instead: Annotated[
        str | None, Option(help="With rejected: what the team decided instead. It becomes the headline.")
    ] = None,
) -> None:
    """Record what the team did about a verdict, or whether that worked."""
    from adapters.cli import chat_commands, console

    console.run(lambda config: chat_commands.outcome(config, session, result, note, owner, due, instead))


@app.command("list")
def list_(
    whose: Annotated[str, Argument(metavar="[mine]", help="Only those that you asked for or own here.")] = "",
    page: Annotated[int, Option(min=1, max=9999, help="Ten are on a page.")] = 1,
    json: Json = False,
) -> None:
    """List the decisions that are still open, the overdue first."""
    from adapters.cli import browsing, console

    console.run(lambda config: browsing.list_open(config, whose, page, json))


@app.command()
def export(
    target: Annotated[str, Argument(metavar="ID|all")],
    shape: Annotated[str, Argument(help="For an id: decision, record or json. For all: folder or csv.")] = "",
    channel: Annotated[str, Option(help="With all, only this channel's id.")] = "",
    out: Annotated[Path | None, Option(help="The file or folder to write.")] = None,
) -> None:
    """Export one decision, or the whole log."""
    from adapters.cli import console, exporting

    console.run(lambda config: exporting.export(config, target, shape.lower(), channel, out))


@app.command("import")
def import_(
    path: Annotated[Path, Argument(exists=True, help="A Markdown file, or a folder or zip file of them.")],
    channel: Annotated[str, Option(metavar="ID", help="The channel whose log they join.")] = "",
) -> None:
    """Add the team's decision records to the log, or update them."""
    from adapters.cli import console, importing

    console.run(lambda config: importing.import_records(config, path, channel))


@app.command()
def usage(
    since: Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="By default, this month.")] = None,
    json: Json = False,
) -> None:
    """Show spending by day, person, channel and model, and how the advice has fared."""
    from adapters.cli import chat_commands, console

    console.run(lambda config: chat_commands.usage(config, since, json))


@app.command()
def forget(
    session: Id = "",
    channel: Annotated[str, Option(help="Erase every table in this channel, by its id.")] = "",
    person: Annotated[str, Option(help="Erase every table that this person asked for, by their id.")] = "",
    author: Annotated[
        str, Option(help="Like --person, and also take what they said out of other people's tables.")
    ] = "",
    yes: Yes = False,
) -> None:
    """Erase a table, a channel's tables or a person's."""
    from adapters.cli import chat_commands, console

    console.run(lambda config: chat_commands.forget(config, session, channel, person, yes, author))


@app.command()
def backup(file: Annotated[Path | None, Argument(help="By default, a dated file here.")] = None) -> None:
    """Copy the database, even while the bot runs."""
    from adapters.cli import backup, console

    console.run(lambda config: backup.backup(config, file))


@app.command()
def worker() -> None:
    """Run tables from the queue, with a PostgreSQL database."""
    from adapters.cli import console, worker

    console.run(worker.work, stopped=0)


@app.command()
def move(file: Annotated[Path, Argument(exists=True, dir_okay=False, help="The SQLite database.")]) -> None:
    """Copy an SQLite database, whole, into the empty PostgreSQL one at ROUNDTABLE_DATABASE_URL."""
    from adapters.cli import console, move

    console.run(lambda config: move.move(config, file))


@app.command("eval", context_settings=FREE_FLAGS)
def eval_(
    words: Annotated[list[str] | None, Argument(metavar="[CASES | search] [TABLE FLAGS]")] = None,
    limit: Annotated[int | None, Option(min=1, help="Run only the first so many cases.")] = None,
    fresh: Annotated[bool, Option("--fresh", help="Start over, instead of resuming.")] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    json: Json = False,
) -> None:
    """Compare a table with plain calls of the same model, before and after it asks the team."""
    from adapters.cli import console, evaluate

    console.run(
        lambda config: evaluate.evaluate(config, words or [], limit, fresh=fresh, yes=yes, as_json=json)
    )


@app.command("help")
def help_(topic: Annotated[str, Argument(help="commands, formats, flags or a format's name.")] = "") -> None:
    """Explain how to ask, and the formats and flags."""
    if command := get_group(app).commands.get(topic):
        command.main(["--help"], prog_name=f"roundtable {topic}")

    from rich.console import Console

    from adapters.cli import console
    from adapters.terminal.chat import TerminalChat, TerminalResponder
    from bot.ports.actions import Verb
    from bot.views.help import help_card

    verbs = [
        Verb(name, summary.rstrip("."), group=heading)
        for heading, rows in _by_heading(get_group(app)).items()
        for name, summary in rows
    ]
    console.run(lambda _: TerminalResponder(Console()).tell(help_card(topic, TerminalChat.traits, verbs)))
