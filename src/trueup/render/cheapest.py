"""The lines under the ranked table that name the cheapest ready judge."""

from trueup.domain.errors import listed
from trueup.domain.reports.cheapest import Cheapest
from trueup.render.checks import check_blocks
from trueup.render.document import Document, Heading, Words
from trueup.render.numbers import counted, money, percent


def cheapest_blocks(found: Cheapest) -> Document:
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
    if found.estimated:
        blocks.append(Words("Prices marked ~ rest on estimated tokens. A usd column gives the real ones.", "quiet"))
    if found.unpriced:
        blocks.append(Words(f"Left out for lack of a price (see trueup.toml): {listed(found.unpriced, 6)}.", "quiet"))
    return blocks
