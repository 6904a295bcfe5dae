"""Run by the setup program: `user_path.py add|remove FOLDER` edits the user's PATH.

NSIS cuts strings at 1,024 characters, which would damage a long PATH.
"""

import sys

if sys.platform == "win32":
    import winreg

    action, folder = sys.argv[1:]
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        entries = [each for each in path.split(";") if each and each.lower() != folder.lower()]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries + [folder] * (action == "add")))
