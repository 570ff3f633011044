"""The languages in which one file is a whole bot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Final


@dataclass(frozen=True)
class Language:
    id: str
    name: str
    # The starter's name. A build gives any source this name too.
    file_name: str
    suffixes: tuple[str, ...]

    @property
    def is_built(self) -> bool:
        return self.id != "python"

    @property
    def kit(self) -> Path:
        """The folder that holds the starter and what it imports."""
        from arena_bots.scaffold import starters_folder  # It loads the kit and protobuf, which slow every command.

        return starters_folder() / "one-file" / self.id if self.is_built else starters_folder() / self.id

    @property
    def starter(self) -> str:
        return (self.kit / self.file_name).read_text(encoding="utf-8")


LANGUAGES: Final = {
    language.id: language
    for language in (
        Language("python", "Python", "bot.py", (".py",)),
        Language("cpp", "C++", "bot.cpp", (".cpp", ".cc", ".cxx")),
        Language("java", "Java", "Bot.java", (".java",)),
        Language("go", "Go", "bot.go", (".go",)),
        Language("rust", "Rust", "bot.rs", (".rs",)),
        Language("javascript", "JavaScript", "bot.js", (".js", ".mjs", ".cjs")),
    )
}


def language_of(file_name: str) -> Language | None:
    return next((each for each in LANGUAGES.values() if file_name.lower().endswith(each.suffixes)), None)
