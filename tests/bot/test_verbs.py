import pytest

from bot.planning.verbs import mistyped_command, split_verb


@pytest.mark.parametrize(
    "question",
    [
        "Ask legal or hire a contractor",
        "ask legal or hire a contractor",
        "Ask Legal first",
        "Ask Will or decide now",
        "Ask what customers want, or just ship",
        "ask for a discount",
        "Search is slow, should we move to Elasticsearch",
        "search is slow",
        "Search is the bottleneck, should we cache it",
        "Search isn’t working for Japanese",
        "Search should move to Elasticsearch",
        "Search latency doubled so do we add a replica",
        "search costs doubled, is it worth keeping",
        "Search relevance dropped. What now",
        "Search results look wrong, rebuild the index or wait",
        "Search latency is too high",
        "Search is our bottleneck",
        "Search has outgrown Postgres",
        "Search or browse",
        "Search vs. filters",
        "Search - build or buy",
        "Show prices",
        "Show prices before or after tax",
        "Export invoices",
        "Export all data nightly",
        "Help me choose between these",
        "Help desk in-house or outsourced",
        "Forget Kubernetes",
        "Forget S3",
        "Again the build broke, should we revert",
        "Revisit pricing",
        "Revisit i18n now or after launch",
        "Usage limits for free plans",
        "Config in YAML or TOML",
        "Setup fee or none",
    ],
)
@pytest.mark.parametrize("mark", ["", "?"])
def test_a_question_keeps_its_first_word(question, mark):
    assert split_verb(question + mark) == ("ask", question + mark)


@pytest.mark.parametrize(
    "command",
    [
        "ask",
        "ask Should we move?",
        "ask should we move",
        "Ask should we move?",
        "Ask What comes next?",
        "ask which is cheaper?",
        "ask Postgres or MySQL?",
        "ask Ask legal or hire a contractor?",
        "ask help tribunal",
        "Ask --quick Postgres or MySQL?",
        "ask 移行すべきですか？",
        "search postgres",
        "Search billing database migration",
        "search postgres or mysql",
        "search postgres or mysql?",
        "search postgres is slow",
        "search postgres, mysql",
        "Search with Elastic or Postgres",
        "search should we move billing",
        "search why did we drop Kafka",
        'Search "billing is slow, should we move"',
        "search is slow --outcome=adopted",
        "search can bus adapter",
        "search do not disturb",
        "search --force",
        "show k3f",
        "show kkf9",
        "Show K3F9.",
        "Show 3kf9",
        "Forget #k3f9",
        "again k3f9",
        "Again",
        "Export all",
        "Export k3f9 record",
        "Revisit k3f9 01.03.2027",
        "revisit k3f9 cancel",
        "help flags",
        "Usage",
        "config",
        "SETUP",
    ],
)
def test_a_command_is_still_a_command(command):
    verb, _, argument = command.partition(" ")

    assert split_verb(command) == (verb.lower(), argument)


@pytest.mark.parametrize(
    "text",
    [
        *("list", "List", "list mine", "List mine", "list --page=2", "list mine —page=2"),
        *("digest", "digest weekly", "Digest off", "digest daily"),
        *(
            "config reset",
            "config format panel",
            "config tier=cheap",
            "config quiet",
            "config --quiet --ask-team=2h",
        ),
        *('config table "security experts"', "config table legal --quiet"),
        *("search --everywhere is the migration done", "search billing --everywhere"),
    ],
)
def test_the_commands_for_what_is_open_and_for_defaults(text):
    assert split_verb(text)[0] == text.split()[0].lower()


@pytest.mark.parametrize(
    "text",
    [
        *(
            "List prices",
            "list prices on the site?",
            "List all plans or only two?",
            "list mine first or theirs",
        ),
        *("List the risks of moving billing", "list open?", "List on the stock exchange"),
        *("Digest emails", "digest weekly or daily?", "Digest weekly or daily", "digest off by default?"),
        *("Config in YAML or TOML?", "config format is a mess, replace it", "Config table or a file?"),
        *("config format TOML?", "config --verbose by default?", "config reset on every deploy"),
        *("List --json as a flag or drop it", "config --strict should be the default"),
    ],
)
def test_a_question_that_begins_with_one_of_their_words_is_a_question(text):
    assert split_verb(text) == ("ask", text)


def test_a_statement_is_logged_and_a_question_that_begins_with_decided_is_asked():
    logged = {
        "decided": "",
        "Decided: We use Pulumi": "We use Pulumi",
        "decided We use Pulumi. Why? Because it is typed.": "We use Pulumi. Why? Because it is typed.",
        "decided We drop IE11, because who still uses it?": "We drop IE11, because who still uses it?",
        "decided Which queue? SQS, because it is cheap": "Which queue? SQS, because it is cheap",
        "decided we should use Pulumi, or Chef if that fails": "we should use Pulumi, or Chef if that fails",
        "decided on https://example.org/a?b=1": "on https://example.org/a?b=1",
        'decided The button says "Are you sure?"': 'The button says "Are you sure?"',
        "record decision: we use Terraform": "we use Terraform",
        "Log this decision": "",
        "--private decided We buy": "--private We buy",
    }
    asked = [
        "decided to move to Pulumi, should we do it now?",
        "Decided to move to Pulumi, should we do it now",
        "decided on Pulumi. Is that wise",
        "decided on Pulumi because it is typed, is that wise?",
        "decided on Pulumi because it is typed. Wise?",
        "decided on Pulumi because it is typed, thoughts?",
        "decided on Pulumi? --private",
        "decided Pulumi or Terraform? Asking because we must pick",
        "decided Which queue is best? I ask because SQS is slow",
        "decided on Pulumi, is that wise? Because nobody here knows Go",
        "--private decided to resign, when should I tell them",
        "decided on Pulumi. Thoughts? The budget is small.",
        "Log decision latency or not",
        "Decidedly slow builds",
        "Decided on Postgres last year but it hurts. Help us pick a replacement",
        "Decided to hire, not sure whether senior or junior",
    ]

    assert {text: split_verb(text) for text in logged} == {
        text: ("decided", words) for text, words in logged.items()
    }
    assert list(map(split_verb, asked)) == [("ask", text) for text in asked]


def test_a_slip_in_a_commands_word_is_noticed_unless_it_begins_a_question():
    meant = {
        "serach postgres": "search postgres",
        "Seach billing database": "search billing database",
        "searchh postgres --everywhere": "search postgres --everywhere",
        "shwo k3f9": "show k3f9",
        "lsit mine": "list mine",
        "hlep": "help",
        "decidd We use Pulumi": "decided We use Pulumi",
    }
    questions = [
        "serach postgres?",
        "decide Postgres or MySQL",
        "Research postgres",
        "helm charts",
        "Expert hire",
        "lint everything",
        "search is slow",
        "Starch in every one of our new recipes",
        "",
    ]

    assert {text: mistyped_command(text) for text in meant} == meant
    assert list(filter(mistyped_command, questions)) == []
