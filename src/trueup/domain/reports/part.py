"""The base of every piece of a report."""

from pydantic import BaseModel, ConfigDict


class Part(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, serialize_by_alias=True, validate_by_name=True)
