"""What the members of a panel or cascade did, which its verdicts alone would hide."""

import json
from collections import Counter

from trueup.checks.outcomes import Outcomes


def vote_notes(outcomes: Outcomes) -> list[str]:
    details = outcomes.rows["detail"].filter(outcomes.first).drop_nulls()
    votes = [json.loads(detail)["votes"] for detail in details]
    asked = Counter(name for its in votes for name in its)
    silent = Counter(name for its in votes for name, vote in its.items() if vote is None)
    return [
        *(f"{name} was needed for {count:,} of {len(votes):,} answers." for name, count in asked.items()
          if count < len(votes)),
        *(f"{name} gave no verdict on {count:,} of its {asked[name]:,} answers." for name, count in silent.items()),
    ]  # fmt: skip
