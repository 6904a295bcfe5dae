"""Command lines for a POSIX shell, PowerShell or the Command Prompt."""

import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from typing import Literal

from credal_engine.data.text import double_quoted

Shell = Literal["posix", "powershell", "cmd"]
USUAL_SHELL: Shell = "powershell" if os.name == "nt" else "posix"
_BARE_ON_WINDOWS = re.compile(r"(--?[a-z-]+|[\w./\\][\w+=:./\\-]*)")


def command_line(words: Sequence[str], shell: Shell = USUAL_SHELL) -> str:
    quote = {"posix": quoted_for_posix, "powershell": _for_powershell, "cmd": quoted_for_cmd}[shell]
    return " ".join(map(quote, words))


def in_turn(commands: Sequence[Sequence[str]], shell: Shell = USUAL_SHELL) -> str:
    """Each command runs only if the one before it succeeded."""
    if shell != "powershell":
        return " && ".join(command_line(words, shell) for words in commands)
    # Windows PowerShell 5.1 has no &&.
    first, *rest = map(_powershell_call, commands)
    return "\n".join([first, *(f"if ($LASTEXITCODE -eq 0) {{\n{call}\n}}" for call in rest)])


def quoted_for_posix(word: str) -> str:
    quoted = shlex.quote(word)
    # zsh reads a bare =name as the path of a program.
    return f"'{word}'" if quoted.startswith("=") else quoted


def quoted_for_cmd(word: str) -> str:
    """A word that both cmd.exe and the C runtime's parser hand on unchanged."""
    if _BARE_ON_WINDOWS.fullmatch(word):
        return word
    # Quotes do not stop %NAME% from being expanded; a caret does, but only outside them.
    return "^%".join(map(_in_quotes, word.split("%")))


def _in_quotes(text: str) -> str:
    # Backslashes are special only before a quote. A doubled quote keeps cmd.exe inside quotes.
    return double_quoted(re.sub(r'(\\+)(?="|\Z)', r"\1\1", text))


def _for_powershell(word: str) -> str:
    if _BARE_ON_WINDOWS.fullmatch(word):
        return word
    # Double quotes suit the Command Prompt too. PowerShell takes curly quotes for straight ones.
    if not re.search('[$`%"“”„]', word):
        return f'"{word}"'
    return _literal(word)


def _literal(text: str) -> str:
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", text) + "'"


def _powershell_call(words: Sequence[str]) -> str:
    program, *arguments = words
    call = program if _BARE_ON_WINDOWS.fullmatch(program) else f"& {_literal(program)}"
    if not any(word in ("", "--%") or '"' in word or word.endswith("\\") for word in arguments):
        return f"{call} {command_line(arguments, 'powershell')}"
    # Versions before 7.3 mangle such words. In their mode, a variable after --% goes on as it is.
    line = _literal(subprocess.list2cmdline(arguments))
    before = f"$PSNativeCommandArgumentPassing = 'Legacy'; $env:CREDAL_WORDS = {line}"
    return f"& {{ {before}\n{call} --% %CREDAL_WORDS%\n}}"
