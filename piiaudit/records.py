"""Typed records of what users set and what the product stores."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from piiaudit.errors import InputError


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Model = TypeVar("Model", bound=BaseModel)


def checked(model: type[Model], values: object, where: str) -> Model:
    """Build a model from a user's values, naming the first one that is wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise refusal(error, where) from None


def refusal(error: ValidationError, where: str) -> InputError:
    first = error.errors()[0]
    return InputError(f"{where}: '{'.'.join(map(str, first['loc']))}' cannot be used. {first['msg']}.")


def check_threshold(threshold: float) -> None:
    """For a new run. A stored one may hold any threshold, and must still open."""
    if not 0 <= threshold <= 1:
        meant = f" For {threshold:g}%, write {threshold / 100:g}." if 1 < threshold <= 100 else ""
        raise InputError(f"The score threshold must lie between 0 and 1, not {threshold:g}.{meant}")
