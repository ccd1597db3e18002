"""Write the page's types, static/core/schema.d.ts, from the server's OpenAPI schema.

Only the type checker reads them, so building a wheel needs neither this script nor the server's dependencies.
"""

import json
import subprocess
from pathlib import Path

from descent_lab.config import Config
from descent_lab.main import create_app

TYPES = Path(__file__).resolve().parent.parent / "static" / "core" / "schema.d.ts"
GENERATOR = "npm:openapi-typescript@7.13.0"


def write_types() -> None:
    schema = create_app(Config(data_dir=Path())).openapi()
    deno = [
        "deno",
        "run",
        "--quiet",
        "--no-config",
        "--no-lock",
        "--allow-env",
        "--allow-read",
        "--allow-sys",
    ]
    TYPES.write_bytes(subprocess.check_output([*deno, GENERATOR], input=json.dumps(schema).encode()))


if __name__ == "__main__":
    write_types()
