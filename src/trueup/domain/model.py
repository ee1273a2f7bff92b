"""The base of everything that users write by hand, and how its faults are worded."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from trueup.domain.errors import InputError, suggestion

_PLAINLY = {
    "extra_forbidden": "there is no such setting.",
    "tuple_type": "expected a list, such as [a, b]",
    "float_parsing": "expected a number, such as 2 or 0.25",
    "model_type": "expected settings with names, not a single value",
}


class Model(BaseModel):
    # Building validators on first use keeps them out of every command's start-up.
    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )

    @classmethod
    def checked(cls, data: object, source: str) -> Self:
        """Validate `data`, or raise one message that names `source` and the setting at fault."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            faults = error.errors()
            # A misspelt key also leaves its setting missing, and is the better thing to name.
            fault = next((its for its in faults if its["type"] == "extra_forbidden"), faults[0])
            place = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
            cause = _PLAINLY.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                *parent, key = fault["loc"]
                lacking = [str(its["loc"][-1]) for its in faults if its["type"] == "missing"]
                cause += suggestion(str(key).casefold(), lacking if parent else cls.model_fields)
            raise InputError(f"{source}: {place + ': ' if place else ''}{cause}") from None
