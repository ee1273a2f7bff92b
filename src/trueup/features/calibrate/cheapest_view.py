"""The lines under the ranked table that name the cheapest ready judge."""

from collections.abc import Sequence

from trueup.domain.errors import listed
from trueup.domain.result import Cheapest, Result
from trueup.render.blocks import Document, Heading, Words
from trueup.render.checks import check_blocks
from trueup.render.numbers import counted, money, percent


def price_of(result: Result) -> float | None:
    """For 1,000 cases: as paid, else as estimated."""
    paid = result.figures.get("usd_per_1000")
    return result.figures.get("estimated_usd_per_1000") if paid is None else paid


def cheapest_blocks(found: Cheapest, results: Sequence[Result]) -> Document:
    title = " · ".join(filter(None, ("Cheapest that is ready", found.stage)))
    first, second = counted(found.choosing_cases, "case"), f"the other {found.confirming_cases:,}"
    if choice := found.choice:
        about = "about " * bool(found.estimated)
        last = "" if choice.escalated is None else f", and asks its last judge {percent(choice.escalated)} of the time"
        blocks: Document = [
            Heading(title, Words(" · ".join(filter(None, (choice.judge, choice.rubric))), "good")),
            Words(f"It costs {about}{money(choice.usd_per_1000)} for 1,000 cases{last}."),
            Words(f"Chosen on {first}, and confirmed on {second}:"),
            *check_blocks(choice.checks),
        ]
    elif found.shortlisted:
        said = f"The cheapest that were ready on {first} were not on {second}. Label more cases to tell."
        blocks = [Heading(title, Words("none confirmed", "unsure")), Words(said)]
    else:
        said = f"No priced judge, panel or cascade was found ready on the {first} set aside for choosing."
        blocks = [Heading(title, Words("none", "unsure")), Words(said)]
    blocks += _passed_over(found, results)
    if found.estimated:
        blocks.append(Words("Prices marked ~ rest on estimated tokens. A usd column gives the real ones.", "quiet"))
    if found.unpriced:
        blocks.append(Words(f"Left out for lack of a price (see trueup.toml): {listed(found.unpriced, 6)}.", "quiet"))
    return blocks


def _passed_over(found: Cheapest, results: Sequence[Result]) -> Document:
    """The table may show a cheaper judge as ready, since all the cases say more than half of them."""
    ready = [(price_of(its), its) for its in results if its.stage == found.stage and its.state == "pass"]
    price, result = min(((p, its) for p, its in ready if p is not None), key=lambda its: its[0], default=(0, None))
    choice = found.choice
    if result is None or (choice and (price >= choice.usd_per_1000 or choice.judge == result.judge)):
        return []
    name = " · ".join(filter(None, (result.judge, result.rubric)))
    return [Words(f"{name} ({money(price)}) is ready on all the cases, but did not show it on each half alone.")]
