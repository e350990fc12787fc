"""Configurations as people have them. SERVERS stands for a JSON client's key."""

from mcpsurfr.install.apps import APPS
from mcpsurfr.install.formats import jsonc, toml, yaml

COMMAND = ["C:\\Users\\Zoë O'Hara\\mcp: #1\\python.exe", "-m", "mcpsurfr"]

JSON = {
    "empty": "",
    "blank": " \n",
    "only a comment": "// Mine.",
    "nothing in it": "{}",
    "no servers": '{\n    "theme": "dark",\n    "zoom": 1.50\n}\n',
    "null": '{\n  "SERVERS": null\n}\n',
    "none yet": '{\n  "SERVERS": {\n    // Add them here.\n  }\n}\n',
    "others": '{\n  "SERVERS": {\n    "z": {"args": ["//", "}"]}\n  },\n  "a": 1\n}',
    "tabs": '{\n\t"SERVERS": {\n\t\t"z": {\n\t\t\t"command": "caf\\u00e9"\n\t\t}\n\t}\n}\n',
    "comments": '/* Top */\n{\n  "SERVERS": { // A\n    "z": {} // B\n    /* "y": 1 */\n  }\n}\n',
    "trailing commas": '{\n  "SERVERS": {\n    "z": {"args": [1,],},\n  },\n}\n',
    "one line": '{"SERVERS":{"z":{"command":"z"}},"a":[]}',
}
TOML = {
    "empty": "",
    "no servers": 'model = "o"  # Mine.',
    "others": "# Top\n[mcp_servers.z]\ncommand = 'z' # Why\n\n# About tui\n[tui]\nx = [ 1, ]\n",
    "apart": '[mcp_servers.z]\ncommand = "z"\n\n[tui]\nx = 1\n\n[mcp_servers.y]\ncommand = "y"\n',
    "inline": 'mcp_servers = { z = { command = "z" } }\n',
    "inline entries": '[mcp_servers]\nz = { command = "z" }\n',
    "dotted": 'mcp_servers.z.command = "z"\n',
}
YAML = {
    "empty": "",
    "only a comment": "# Mine.",
    "a bare start": "---\n",
    "no servers": "GOOSE_MODEL: 'o'  # Mine.",
    "null": "extensions:\nGOOSE_MODE: auto\n",
    "none yet": "extensions: {}  # None.\nGOOSE_MODE: auto\n",
    "others": "extensions:\n  z:\n    args:\n    - -y\n    envs: {}\n    bundled:\n\n# M\nM: on\n",
    "wide": "---\nextensions:\n    z:\n        args:\n            - a  # Why\nM:   'x'\n",
    "block text": "extensions:\n  z:\n    description: |\n      One\n      Two\nM: x\n",
    "anchors": "base: &b {A: b}\nextensions:\n  z:\n    envs: *b\nM: x\n",
    "flow": "extensions: {z: {cmd: z}}\n",
}
SOUND = {jsonc: JSON, toml: TOML, yaml: YAML}
BROKEN = {
    jsonc: ['{"SERVERS": {', '{"a": 1 "b": 2}', "[]", '{"SERVERS": []}', "{} {}", "{'a': 1}"],
    toml: ["[mcp_servers", "mcp_servers = 1", "a = 1\na = 2"],
    yaml: ["extensions: [", "- a", "extensions: [a]", "a: 1\n---\nb: 2", "a:\n\t- b"],
}
# OLD is an entry's name.
WITH_AN_ENTRY = {
    jsonc: """{
  "SERVERS": {
    "OLD": {
      "command": "uvx",
      "args": ["--from", "git+https://git.example/OLD", "OLD"],
      "env": {
        // For the office.
        "HTTPS_PROXY": "http://proxy.example"
      },
      "mine": true
    },
    // About z.
    "z": {}
  }
}
""",
    toml: """[mcp_servers."OLD"]
command = "uvx"
args = ["--from", "git+https://git.example/OLD", "OLD"]
mine = true

[mcp_servers."OLD".env]
# For the office.
HTTPS_PROXY = "http://proxy.example"

# About z.
[mcp_servers.z]
""",
    yaml: """extensions:
  OLD:
    name: OLD
    cmd: uvx
    args:
    - --from
    - git+https://git.example/OLD
    envs:
      # For the office.
      HTTPS_PROXY: http://proxy.example
    mine: true
  # About z.
  z: {}
""",
}


def for_client(client, text):
    return text.replace("SERVERS", APPS[client].servers_key)


def with_entry(client, name):
    return for_client(client, WITH_AN_ENTRY[APPS[client].format]).replace("OLD", name)
