"""The base of all that a run stores."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Stored data. A reader ignores the fields that it does not know."""

    model_config = ConfigDict(frozen=True)
