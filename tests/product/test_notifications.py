"""Who Discord notifies of a table. It tells a thread's members of each post there, and nobody else."""

from tests.harness import QUESTION, on_discord

pytestmark = on_discord


async def test_the_asker_is_made_a_member_of_the_tables_thread(team):
    verdict = await team.decide(f"{QUESTION} --quick")
    assert team.workspace.thread_members[verdict.thread] == {"Lead"}


async def test_the_verdict_makes_a_sound_and_the_seats_do_not(team):
    verdict = await team.decide(f"{QUESTION} --quick")
    assert [post.silent for post in (*team.replies(verdict), verdict)] == [True] * 4 + [False]
