"""Replies to chat messages."""

import asyncio
import pickle
from unittest import mock

import dicevm
import pytest
from conftest import ROOT


def test_a_reply_has_each_roll_and_they_are_like_any_other():
    macros = "def attack(bonus) = 1d20 + bonus"
    reply = dicevm.reply("!r 6#4d6kh3; attack(@str) adv shove", params={"str": 3}, rules=macros, seed=1)
    assert reply.error is None and str(reply) == reply.markdown
    assert [roll.markdown for roll in reply.rolls] == reply.markdown.split("\n")
    attack = reply.rolls[6]
    assert (attack.comment, len(attack.faces), attack.total) == ("shove", 2, max(attack.faces) + 3)
    assert pickle.loads(pickle.dumps(attack)).markdown == attack.markdown
    assert dicevm.Roller(1).reply("6#4d6kh3").markdown == reply.markdown.rsplit("\n", 1)[0]


def test_limits_are_a_public_bots_unless_others_are_given():
    assert dicevm.reply("600d6; 600d6").error.kind == "limit"
    assert dicevm.reply("600d6; 600d6", limits=dicevm.Limits(dice=2_000)).error is None
    assert dicevm.reply("1+" * 300 + "1", limits=dicevm.Limits(dice=2_000)).error.kind == "limit"


def test_a_players_mistake_is_a_reply_and_the_hosts_is_an_exception():
    reply = dicevm.reply("1d4; 3d+2")
    assert (reply.rolls, reply.error.span) == ([], (5, 7))
    assert dicevm.markdown_text(reply.error.message) in reply.markdown
    assert dicevm.reply("3d+2", default_die=1).rolls[0].total == 5
    assert dicevm.reply("1d1 \ud83c").rolls[0].total == 1
    with pytest.raises(TypeError, match="params"):
        dicevm.reply("1d20+@str", str=3)
    with pytest.raises(dicevm.DiceError):
        dicevm.reply("1d20", rules="def broken =")


def test_an_explanation_has_each_members_result():
    parts = dicevm.compile("{2d6+1, 1d4}kh1").replay([3, 4, 2]).explanation
    assert [part.text for part in parts if part.kind in ("term", "member_end", "modifiers")] == [
        *("2d6", "8", "1d4", "", "kh1")
    ]
    assert [(part.flags, part.rank) for part in parts if part.kind == "member_start"] == [((), 1), (("dropped",), 0)]


def test_the_manuals_bot_answers():
    page = (ROOT / "docs/bots.md").read_text("utf-8")
    lines = page.split("```pycon\n")[1].split("```")[0].splitlines()
    assert len(lines) == 5
    bot = {}
    exec("\n".join(line[4:] for line in lines), bot)  # noqa: S102 - the code is the manual's own
    channel = mock.AsyncMock()
    for content in ["hello", "!r 1d1"]:
        asyncio.run(bot["on_message"](mock.Mock(content=content, channel=channel, author=mock.Mock(bot=False))))
    channel.send.assert_awaited_once_with("1d1 (**1**) = `1`")
