"""Records give types to what users set and what the product stores, and check their values."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from piiaudit.errors import InputError


class Record(BaseModel):
    """A record is an immutable model that refuses unknown fields, infinity and NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Model = TypeVar("Model", bound=BaseModel)


def validate_input(model: type[Model], values: object, where: str) -> Model:
    """Build a model from a user's values, naming the first one that is wrong."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise as_input_error(error, where) from None


def as_input_error(error: ValidationError, where: str) -> InputError:
    """Return pydantic's first complaint as an error for the user. `where` says which input it is about."""
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return InputError(f"{where}: '{field}' cannot be used. {first['msg']}.")


def check_threshold(threshold: float) -> None:
    """Refuse a score threshold outside 0 to 1. Only new runs are checked, since a stored one must still open."""
    if not 0 <= threshold <= 1:
        hint = f" For {threshold:g}%, write {threshold / 100:g}." if 1 < threshold <= 100 else ""
        raise InputError(f"The score threshold must lie between 0 and 1, not {threshold:g}.{hint}")
