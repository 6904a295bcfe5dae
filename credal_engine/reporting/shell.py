"""Command lines for a POSIX shell, or for the Command Prompt on Windows."""

import os
import re
import shlex
from collections.abc import Sequence


def command_line(words: Sequence[str]) -> str:
    return " ".join(map(quoted_for_windows if os.name == "nt" else quoted_for_posix, words))


def quoted_for_posix(word: str) -> str:
    quoted = shlex.quote(word)
    # zsh reads a bare =name as the path of a program.
    return f"'{word}'" if quoted.startswith("=") else quoted


def quoted_for_windows(word: str) -> str:
    """A word that both cmd.exe and the C runtime's parser hand on unchanged."""
    if re.fullmatch(r"[\w@+=:./\\-]+", word):
        return word
    # Quotes do not stop %NAME% from being expanded; a caret does, but only outside them.
    return "^%".join(map(_in_quotes, word.split("%")))


def _in_quotes(text: str) -> str:
    # Backslashes are special only before a quote. A doubled quote keeps cmd.exe inside quotes.
    text = re.sub(r'(\\+)(?="|\Z)', r"\1\1", text)
    return '"' + text.replace('"', '""') + '"'
