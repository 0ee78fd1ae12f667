"""A roll's explanation, in the spelling of the package `d20`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import dicevm

_NUMBER = re.compile(r"[\d.]+")
_DICE = re.compile(r"(\d*)d(\d+|%)(.*)", re.DOTALL)
# It holds for modifiers that end by picking the highest dice, with no other selector of that operator before it.
_ENDS_BY_HIGHEST = re.compile(r"(?:^|(?<=\d))(?<!k)(?<!p)([kp])h\d+$")


@dataclass
class _Member:
    """A member of a set. While it is being read, it is the place for its parts."""

    value: int = 0
    """Its rank, which it shares with the members that have the same total."""
    is_kept: bool = True
    pieces: list["str | _Member | _Term"] = field(default_factory=list)


@dataclass
class _Face:
    die: dicevm.Die
    value: int
    is_kept: bool


@dataclass
class _Term:
    notation: str
    sides: int | None
    faces: list[_Face]


def written(roll: dicevm.Roll, *, with_dice: bool) -> str:
    """The expression of a `roll`, with its dice or without."""
    open_members = [_Member()]
    for part in roll.explanation:
        pieces = open_members[-1].pieces
        if part.kind == "member_start":
            member = _Member(part.rank, "dropped" not in part.flags)
            pieces.append(member)
            open_members.append(member)
        elif part.kind == "member_end":
            open_members.pop()
        elif part.kind == "term":
            pieces.append(_term(part))
        elif part.kind == "modifiers":
            _prefer_earlier(_operands_before(pieces), part.text)
            pieces.append(part.text)
        else:
            pieces.append(_spelled(part, pieces))
    return _joined(open_members[0], with_dice, is_struck=False)


def _spelled(part: dicevm.Part, before: "Sequence[str | _Member | _Term]") -> str:
    if part.kind == "operator":
        return f" {part.text} "
    if part.kind == "label":
        follows_label = isinstance(before[-1], str) and before[-1].endswith("]")
        return f"[{part.text}]" if follows_label else f" [{part.text}]"
    if part.text == ")" and isinstance(before[-1], _Member) and before[-2] == "(":
        return ",)"
    if _NUMBER.fullmatch(part.text) and "." in part.text:
        return str(float(part.text))
    return part.text


def _term(part: dicevm.Part) -> _Term:
    faces = [_Face(die, die.value, die.kept) for die in part.dice]
    found = _DICE.fullmatch("".join(part.text.split()))
    if found is None:
        return _Term(part.text, None, faces)
    count, sides, modifiers = found.groups()
    _prefer_earlier(faces, modifiers)
    return _Term(f"{count or 1}d{sides}{modifiers}", None if sides == "%" else int(sides), faces)


def _operands_before(pieces: "Sequence[str | _Member | _Term]") -> "Sequence[_Face | _Member]":
    """The members of the set that these `pieces` end with, or the dice in their last parenthesis."""
    members: list[_Member] = []
    for piece in reversed(pieces):
        if isinstance(piece, _Member):
            members.insert(0, piece)
        elif isinstance(piece, _Term):
            return piece.faces
        elif piece == "(":
            break
    return members


def _prefer_earlier(operands: "Sequence[_Face | _Member]", modifiers: str) -> None:
    """Among equal operands, d20's `h` picks the earliest and dicevm's the latest. Only the marks differ."""
    found = _ENDS_BY_HIGHEST.search(modifiers)
    if found is None or found.group(1) in modifiers[: found.start()]:
        return
    for value in {operand.value for operand in operands}:
        equals = [operand for operand in operands if operand.value == value]
        marks = sorted((operand.is_kept for operand in equals), reverse=found.group(1) == "k")
        for operand, is_kept in zip(equals, marks, strict=True):
            operand.is_kept = is_kept


def _joined(member: _Member, with_dice: bool, is_struck: bool) -> str:
    texts = []
    for piece in member.pieces:
        if isinstance(piece, str):
            texts.append(piece)
        elif isinstance(piece, _Member):
            starts_strike = with_dice and not piece.is_kept and not is_struck
            inside = _joined(piece, with_dice, is_struck or starts_strike)
            texts.append(f"~~{inside}~~" if starts_strike else inside)
        elif with_dice:
            dice = ", ".join(_die(face, piece.sides, is_struck) for face in piece.faces)
            texts.append(f"{piece.notation} ({dice})")
        else:
            texts.append(piece.notation)
    return "".join(texts)


def _die(face: _Face, sides: int | None, is_struck: bool) -> str:
    def styled(text: str, value: int, is_replaced: bool) -> str:
        text = f"~~{text}~~" if is_replaced and face.is_kept and not is_struck else text
        return f"**{text}**" if value in (1, sides) else text

    die = face.die
    last = str(die.value) if die.value == die.natural else f"{die.natural} -> {die.value}"
    last += "!" if "exploded" in die.flags else ""
    shown = [styled(str(earlier), earlier, True) for earlier in die.replaced] + [styled(last, die.value, False)]
    return ", ".join(shown) if face.is_kept or is_struck else f"~~{', '.join(shown)}~~"
