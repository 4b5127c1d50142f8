import re
from pathlib import Path
from string import Template


def sql(name: str, **values: object) -> str:
    """The text of `sql/NAME.sql`, with each `$word` filled in."""
    return Template((Path(__file__).parent / "sql" / f"{name}.sql").read_text()).substitute(values)


def statements(script: str) -> list[str]:
    return [statement for statement in re.split(r";$", script, flags=re.MULTILINE) if statement.strip()]
