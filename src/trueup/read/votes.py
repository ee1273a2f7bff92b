"""One label from the labels of several annotators."""

from collections import Counter
from collections.abc import Sequence
from statistics import median_high, median_low

from trueup.domain.scale import PASS_FAIL_WORDS, UNDECIDED, folded, number, number_text


def consensus(votes: Sequence[str]) -> str | None:
    """What more than half of them said or, of scores, the middle one. None if they are split."""
    words = {vote: folded(vote) for vote in votes if folded(vote) not in UNDECIDED}
    votes = [vote for vote in votes if vote in words]
    if not votes:
        return None
    scores = [score for vote in votes if (score := number(vote)) is not None]
    if len(scores) == len(votes):
        return number_text(median_low(scores)) if median_low(scores) == median_high(scores) else None
    meanings = [PASS_FAIL_WORDS.get(words[vote], words[vote]) for vote in votes]
    [(commonest, count)] = Counter(meanings).most_common(1)
    return votes[meanings.index(commonest)] if 2 * count > len(votes) else None


def contested_notes(count: int) -> list[str]:
    return [f"The annotators were split on {count:,} of the cases, which stay unlabelled."] if count else []
