"""Other systems than this host, made from its own files, so that the tests need no download."""

import gzip
import hashlib
import json
import re
import shutil
import struct
import subprocess
from pathlib import Path

from support.tree import GUESTS
from support.worker import tar

LIBRARIES = Path("/lib/x86_64-linux-gnu")
LOADER = Path("/lib64/ld-linux-x86-64.so.2")
SYSTEM_C = GUESTS / "worker" / "system.c"


def elf_hash(name):
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ (value & 0xf0000000) >> 24) & 0x0fffffff
    return struct.pack("<I", value)


def later_libc(folder, patch_level=0):
    """This host's, with the version of quick_exit() renamed from GLIBC_2.24 to GLIBC_2.99. A
    program that calls it and is linked with this file runs with no real glibc."""
    data = (LIBRARIES / "libc.so.6").read_bytes()
    for old, new in ((b"GLIBC_2.24\0", b"GLIBC_2.99\0"),
                     (elf_hash(b"GLIBC_2.24"), elf_hash(b"GLIBC_2.99"))):
        assert old in data
        data = data.replace(old, new, 1)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "libc.so.6").write_bytes(data + bytes(patch_level))
    (folder / "libc.so.6").chmod(0o755)
    return folder / "libc.so.6"


def own_prefix(folder, patch_level=0):
    """A later glibc and its loader in `folder`. Gives the flags that link a program with them."""
    libc = later_libc(folder, patch_level)
    shutil.copy(LOADER, folder)
    return [libc, f"-Wl,--dynamic-linker={folder / LOADER.name}"]


def build(output, source, *flags, compiler="gcc"):
    """`source` is a file, or the text of one."""
    output.parent.mkdir(parents=True, exist_ok=True)
    text = source.read_text() if isinstance(source, Path) else source
    subprocess.run([compiler, "-O1", "-D_GNU_SOURCE", "-o", output, "-x", "c", "-", "-x", "none",
                    *flags], input=text.encode(), check=True)
    return output


def library(output, source, *flags):
    return build(output, source, "-shared", "-fPIC", f"-Wl,-soname,{output.name}", *flags)


def with_libraries(*programs):
    """The entries of a layer that holds these programs of this host, and what they load."""
    listed = subprocess.check_output(["ldd", *programs], text=True)
    paths = {*map(str, programs), *re.findall(r"(/\S+) \(0x", listed)}
    return {path[1:]: Path(path) for path in sorted(paths)}


def modules(profile):
    return {module["name"]: module for module in profile["modules"]}


class OciLayout:
    """Writes an archive blob by blob, for the shapes that the real tools do not make on demand."""

    def __init__(self):
        self.files = {"oci-layout": '{"imageLayoutVersion": "1.0.0"}'}

    def blob(self, content, **members):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        digest = hashlib.sha256(data).hexdigest()
        self.files[f"blobs/sha256/{digest}"] = data
        return {"digest": f"sha256:{digest}", "size": len(data), **members}

    def image(self, *layers, architecture="amd64", **settings):
        """A layer is the entries of one, or its bytes."""
        config = {"architecture": architecture, "os": "linux", "config": settings}
        packed = [each if isinstance(each, bytes) else gzip.compress(tar(each, executable=True), 1)
                  for each in layers]
        return self.blob({"config": self.blob(config), "layers": [*map(self.blob, packed)]},
                         platform={"architecture": architecture, "os": "linux"})

    def archive(self, *manifests):
        return tar({**self.files, "index.json": json.dumps({"manifests": manifests})})


def oci_archive(*layers, **settings):
    layout = OciLayout()
    return layout.archive(layout.image(*layers, **settings))
