"""Criterion suites, built without a network from the crates that Debian installs."""

import json
import re
import shutil
from pathlib import Path

from support.relink import run
from support.tree import GUESTS

REGISTRY = Path("/usr/share/cargo/registry")

CONFIG = f"""
source.crates-io.replace-with = "debian"
source.debian.directory = "{REGISTRY}"
build.rustflags = ["-Cembed-bitcode=yes", "--cap-lints=allow"]
"""

# Criterion's loops are generic, so they are optimised with the suite. The rest of it need not be.
MANIFEST = """
package = { name = "suites", version = "0.1.0", edition = "2021" }
bench = [{ name = "cases", harness = false }, { name = "convert", harness = false }]

[dependencies]
criterion = { version = "*", default-features = false, features = ["async"] }
half = { path = "half" }

[profile.release]
debug = true
package."*" = { opt-level = 0, debug = false }
package."half:0.0.0" = { opt-level = 3, debug = true }
"""

# Without its feature "std", half converts in software on every processor.
HALF_MANIFEST = """
dependencies.cfg-if = "*"

[package]
name = "half"
version = "0.0.0"
"""


class Crates:
    """Builds our own suite `cases`, and the suite `convert` of the crate half."""

    def __init__(self, folder: Path):
        self.folder = folder
        half = max(REGISTRY.glob("half-*"))
        shutil.copytree(half / "src", folder / "half/src")
        edition = re.search(r'^edition = .*', (half / "Cargo.toml").read_text(), re.M)[0]
        for name, text in {
                ".cargo/config.toml": CONFIG, "Cargo.toml": MANIFEST,
                "half/Cargo.toml": HALF_MANIFEST + edition,
                "benches/cases.rs": (GUESTS / "suites/criterion.rs").read_text(),
                "benches/convert.rs": (half / "benches/convert.rs").read_text()}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)

    def program(self, suite: str, name: str, *flags: str) -> Path:
        said = run(["cargo", "rustc", "--release", "--offline", "--message-format=json", "--bench",
                    suite, "--", *flags], self.folder).stdout
        built = [json.loads(line).get("executable") for line in said.splitlines()]
        return Path(shutil.copy(next(filter(None, built)), self.folder / name))
