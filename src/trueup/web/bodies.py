"""What every JSON body of a request has in common."""

import json

from pydantic import BaseModel, ConfigDict, model_validator


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, given: object) -> object:
        """JSON can spell half of a surrogate pair, which no database can hold."""
        if not isinstance(given, dict):
            raise ValueError("send a JSON object, with the header Content-Type: application/json")
        return json.loads(json.dumps(given, ensure_ascii=False).encode(errors="replace"))
