"""The parts that a case can play in grading a rubric."""

from trueup.domain.names import slug

NEGATIVE_CONTROL, EXPERT_REFERENCE, PLANTED = "negative_control", "expert_reference", "planted"
CONTROLS = (NEGATIVE_CONTROL, EXPERT_REFERENCE)
HOLDOUT = "holdout"

_ROLES = {
    **dict.fromkeys((NEGATIVE_CONTROL, "control"), NEGATIVE_CONTROL),
    **dict.fromkeys((EXPERT_REFERENCE, "reference", "expert", "positive_control"), EXPERT_REFERENCE),
    PLANTED: PLANTED,
}


def role_of(text: str | None) -> str | None:
    """None for any other role: the column may also hold those of a comparison, or a team's own."""
    return _ROLES.get(slug(text or ""))


def is_holdout(text: str | None) -> bool:
    """A case that is kept apart from tuning. It is real work, so `role_of` gives it no role."""
    return slug(text or "").replace("_", "") == HOLDOUT
