import time

import pytest

from adapters.slack.markup import resolve
from bot.evidence.links import links_in, without_doubtful_words

A, B = "https://a.example/plan", "http://b.example:8080/x?y=1&z=2#top"


@pytest.mark.parametrize(
    "typed",
    [
        *("{}", "Merge {}?", "See {}.", "{}, then", "({})", "(see {}).", "[{}]", "<{}>", '"{}"', "'{}'"),
        *("“{}”", "*{}*", "**{}**!", "_{}_", "~~{}~~", "||{}||", "`{}`", "{}…", "见{}。", "{}—and"),
        *("[the plan]({})", "[the plan](<{}>)", '[the plan]({} "Title")', "[{0}]({0})", "<{}|the plan>"),
        *("| a |{}| b |", "```\ncode\n```\n{}", "an open ``` fence {}", "plan:{}\nnext"),
        *(
            "{}：这是报价",
            "【{}】",
            "《{}》",
            "『{}』",
            "请看{}这个PDF",
            "{}を見てください",
            "{}에서 확인하세요",
            "{}～",
        ),
    ],
)
@pytest.mark.parametrize("address", [A, B])
def test_an_address_is_found_as_people_type_it(typed, address):
    assert links_in(typed.format(address)) == [address]


@pytest.mark.parametrize(
    "address",
    [
        "https://a.example/wiki/Python_(language)",
        "https://a.example/?tags[]=x",
        "http://[::1]:8080/",
        "https://a.example/d/1x_",
        "https://a.example/2020/https://b.example/",
        "HTTPS://A.example/Größe",
        "https://例え.example/計画?q=佐々木",
        "https://a.example/wiki/2020年のコーヒー",
        "https://a.example/2026年/Q3报告.pdf",
    ],
)
def test_an_address_keeps_its_own_punctuation(address):
    assert links_in(f"Read it ({address}).") == [address]


def test_words_after_an_encoded_title_are_not_part_of_it():
    assert links_in("https://a.example/wiki/%EC%84%9C에서 확인") == ["https://a.example/wiki/%EC%84%9C"]


@pytest.mark.parametrize(
    ("path", "shorter"),
    {
        "/에서": "/",
        "/wiki/移行計画を見て": "/wiki/移行計画",
        "/docs/にあります": "/docs/",
        "/文档/这是Q3": "/文档/",
        "/wiki/Plan这是报价": "/wiki/Plan",
        **dict.fromkeys(["", "/docs/", "/文档/plan", "/报告.pdf", "/find?in=/报价", "/%EC%84%9C"]),
    }.items(),
)
def test_only_words_at_the_end_of_a_path_are_in_doubt(path, shorter):
    host = "https://例え.example"
    assert without_doubtful_words(host + path) == (host + shorter if shorter else "")


def test_addresses_come_in_order_and_once():
    assert links_in(f"{B},{A} and {B}.") == [B, A]
    assert links_in(f"{B}和{A}或者{B}") == [B, A]


@pytest.mark.parametrize(
    "address", ["https://a.example", "https://a.example/", "https://a.example/Q3報告.pdf"]
)
def test_words_after_a_host_a_folder_or_a_file_are_not_part_of_its_address(address):
    assert links_in(f"{address}を見てください") == [address]


@pytest.mark.parametrize("text", [f"```\ncurl {A}\n```", f"```{A}```", "https://...", "ftp://a.example/x"])
def test_code_blocks_and_other_schemes_hold_no_link(text):
    assert links_in(text) == []


def test_a_link_with_a_label_in_slack_is_found():
    assert links_in(resolve(f"<{A}|the plan> and <{B.replace('&', '&amp;')}>", {})) == [A, B]


@pytest.mark.parametrize(
    "piece", ["http://(", "http://a[", "http://a(b[", "```", "_", "http://.", ",http://", "http://a語"]
)
def test_a_long_text_takes_little_time(piece):
    began = time.process_time()
    links_in(piece * 50_000)
    assert time.process_time() - began < 1
