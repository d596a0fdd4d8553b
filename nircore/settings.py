"""Typed, bounded settings. Forms, checks, command-line options and cache keys all derive from them."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from nircore.errors import NircoreError, listing


class Settings(BaseModel):
    """Immutable plain data that round-trips through JSON.

    Give each field a `title`, a `description` and bounds: the dashboard builds its widget from them.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Any) -> Self:
        """Build from users' values, with any fault as one sentence."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise NircoreError(_sentence(error, getattr(cls, "name", cls.__name__.lower()))) from None

    @classmethod
    def from_text(cls, content: bytes, name: str) -> Self:
        """From the bytes of a JSON file called `name`."""
        try:
            return cls.parse(json.loads(content))
        except ValueError as error:
            raise NircoreError(f"{name} is not a valid {cls.__name__.lower()} file: {error}") from None

    def changed(self, **values: Any) -> Self:
        return self.parse({field: getattr(self, field) for field in type(self).model_fields} | values)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def to_text(self) -> bytes:
        return self.model_dump_json(indent=2).encode()


class Method(Settings):
    """A step, augmentation, classifier, edit or job. The first line of its docstring is shown as help."""

    name: ClassVar[str]
    title: ClassVar[str]
    citation: ClassVar[str] = ""

    @model_serializer(mode="wrap")
    def _with_name(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {"method": self.name, **serialize(self)}

    @model_validator(mode="before")
    @classmethod
    def _without_name(cls, values: Any) -> Any:
        named = isinstance(values, dict) and values.get("method") == getattr(cls, "name", "")
        return {key: value for key, value in values.items() if key != "method"} if named else values

    def summary(self) -> str:
        """What the method does, in one line."""
        return (self.__doc__ or "").strip().partition("\n")[0]

    def describe(self) -> str:
        """The title, with the settings that differ from their defaults."""
        fields = type(self).model_fields
        changes = [
            f"{(field.title or name).lower()} {_in_words(getattr(self, name))}"
            for name, field in fields.items()
            if getattr(self, name) != field.default
        ]
        return f"{self.title} ({', '.join(changes)})" if changes else self.title


M = TypeVar("M", bound=Method)


class Registry(dict[str, type[M]], Generic[M]):
    """The methods of one kind, by name."""

    def __init__(self, kind: str, methods: Iterable[type[M]]) -> None:
        super().__init__({method.name: method for method in methods})
        self.kind = kind

    def parse(self, value: Any) -> M:
        """A method from itself, its name, or its JSON form {"method": name, setting: value, ...}."""
        if type(value) in self.values():
            return value
        values = dict(value) if isinstance(value, Mapping) else {"method": value}
        name = str(values.pop("method", ""))
        if name not in self:
            raise NircoreError(f"There is no {self.kind} called '{name}'. Use one of {listing(self, 50)}.")
        return self[name].parse(values)


def digest(*parts: Any) -> str:
    """A short, stable key for JSON values and settings."""
    text = json.dumps(parts, sort_keys=True, default=Settings.to_json)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def _in_words(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "tuned" if value is None else f"{value:g}" if isinstance(value, float) else value


def _sentence(error: ValidationError, owner: str) -> str:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, ValueError):
        return str(cause)
    field = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return f"The {owner} has no setting called '{field}'."
    if first["type"] == "missing":
        return f"The {owner} needs a value for '{field}'."
    return f"{field or owner} = {first['input']!r:.60} is not allowed: {first['msg'].lower()}."
