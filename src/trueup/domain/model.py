"""The base of everything that users write by hand, and how its faults are worded."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from trueup.domain.errors import InputError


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
            fault = error.errors()[0]
            place = ".".join(str(part + 1) if isinstance(part, int) else part for part in fault["loc"])
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                cause = "there is no such setting"
            raise InputError(f"{source}: {place + ': ' if place else ''}{cause}") from None
