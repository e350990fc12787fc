"""Builds the bundle for Claude Desktop: `uv run python bundle/build.py [FOLDER]`.

It holds the source and no libraries, which the app installs with uv.
"""

import json
import sys
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import tomlkit

import mcpsurfr

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent


def build(folder: Path) -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    # The app may sync the project in its own way, which would install the tools for development.
    del project["dependency-groups"]
    manifest = json.loads((HERE / "manifest.json").read_text(encoding="utf-8"))
    manifest["version"] = mcpsurfr.__version__
    manifest["compatibility"]["runtimes"] = {"python": project["project"]["requires-python"]}

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"mcpsurfr-{mcpsurfr.__version__}.mcpb"
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as bundle:
        bundle.writestr("manifest.json", json.dumps(manifest, indent=2))
        bundle.writestr("pyproject.toml", tomlkit.dumps(project))
        bundle.write(HERE / "server.py", "server.py")
        for file in [ROOT / "README.md", ROOT / "LICENSE", *sorted((ROOT / "src").rglob("*"))]:
            name = file.relative_to(ROOT)
            is_stray = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if file.is_file() and not is_stray:
                bundle.write(file, name.as_posix())
    return path


if __name__ == "__main__":
    print(build(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
