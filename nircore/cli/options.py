"""The options that the commands which fit recipes share."""

import json
from typing import Annotated, Any

from typer import Option

from nircore.errors import NircoreError
from nircore.recipe import NAMED, Recipe, resolve
from nircore.splits import SCHEMES, Validation

_RECIPES = f"A recipe's JSON file, or one of {', '.join(NAMED)}."

RecipeName = Annotated[str, Option("--recipe", metavar="R", help=_RECIPES)]
RecipeNames = Annotated[
    list[str] | None, Option("--recipe", metavar="R", help=f"{_RECIPES} Repeat for more.")
]
Changes = Annotated[
    list[str] | None,
    Option(
        "--set", metavar="NAME=VALUE", help="Change a classifier's setting, such as epochs=5; null tunes it."
    ),
]
Scheme = Annotated[
    str | None, Option("--validation", metavar="V", help=f"{', '.join(SCHEMES)}. Default: cv.")
]
Folds = Annotated[int | None, Option("--folds", help="Folds of cv. Default: 5.")]
TestShare = Annotated[
    float | None, Option("--test-share", help="Share held out, for all but cv. Default: 0.3.")
]
Repeats = Annotated[int | None, Option("--repeats", help="Repeats of cv (default 1) or holdout (default 5).")]
Seed = Annotated[int | None, Option("--seed", help="Fixes every random choice. Default: 0.")]
Jobs = Annotated[int | None, Option("--jobs", min=1, help="Worker processes. Default: one for each core.")]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def settings(changes: list[str] | None) -> dict[str, Any]:
    values = {}
    for change in changes or ():
        name, equals, text = change.partition("=")
        if not equals:
            raise NircoreError(f"--set {change} has no value. Write NAME=VALUE, such as epochs=5.")
        try:
            values[name.strip()] = json.loads(text)
        except ValueError:
            values[name.strip()] = text.strip()
    return values


def recipe_from(name: str, changes: list[str] | None) -> Recipe:
    return resolve(name).with_settings(settings(changes))


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def validation_from(**options: Any) -> Validation:
    return Validation.parse(given(**options))
