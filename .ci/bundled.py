"""Starts an unpacked bundle by its own manifest, with its form left as it comes, and checks it.

uv run python .ci/bundled.py FOLDER
"""

import json
import subprocess
import sys
from pathlib import Path

import installed


def main(folder: Path) -> None:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    start = manifest["server"]["mcp_config"]
    arguments = [each.replace("${__dirname}", str(folder)) for each in start["args"]]
    # As the app does at install. The server then sees only the stand-in web.
    subprocess.run([start["command"], "sync", "--quiet", "--directory", folder], check=True)
    for unfilled in ("placeholder", "empty"):
        variables = {}
        for name, placeholder in start["env"].items():
            field = manifest["user_config"][placeholder[len("${user_config.") : -1]]
            variables[name] = field.get("default", "" if unfilled == "empty" else placeholder)
        installed.main(start["command"], *arguments, variables=variables)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
