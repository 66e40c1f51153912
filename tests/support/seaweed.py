"""A real S3 store: SeaweedFS on loopback, which checks signatures and reports to nobody."""

import hashlib
import json
import re
import shutil
import socket
import subprocess
from contextlib import ExitStack

from support.service import until

KEY, SECRET = "fetchline-tests", "a/secret+with=signs"


def install(folder):
    """The program: the one on the PATH, or else conda-forge's."""
    if found := shutil.which("weed"):
        return found
    subprocess.run(["micromamba", "create", "-qy", "-p", folder / "env", "-c", "conda-forge",
                    "seaweedfs"], check=True)
    return folder / "env/bin/weed"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for _ in range(count)]


class Seaweed:
    def __init__(self, folder):
        (folder / "data").mkdir()
        (folder / "keys.json").write_text(json.dumps({"identities": [{
            "name": "tests", "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
            "actions": ["Admin", "Read", "Write", "List"]}]}))
        names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer")
                 for kind in ("", ".grpc")]
        ports = free_ports(len(names))
        self.folder, self.url = folder, f"http://127.0.0.1:{ports[0]}"
        self.command = [
            install(folder), "server", f"-dir={folder}/data", "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
            "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=100", "-s3",
            f"-s3.config={folder}/keys.json", "-s3.port.iceberg=0",
            f"-s3.localSocket={folder}/s3.sock", f"-filer.localSocket={folder}/filer.sock",
            *(f"-{name}={port}" for name, port in zip(names, ports))]

    def __enter__(self):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)
        try:
            until(lambda: self.call("PUT", "bucket") is not None)
            until(lambda: self.call("PUT", "bucket/ready", b"yes") is not None)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def call(self, method, path, body=b""):
        """The reply, or None if it failed."""
        result = subprocess.run(
            ["curl", "-sf", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEY}:{SECRET}",
             "-X", method, "-H", "Content-Type: application/octet-stream", "--data-binary", "@-",
             "-H", f"x-amz-content-sha256: {hashlib.sha256(body).hexdigest()}",
             f"{self.url}/{path}"], input=body, capture_output=True)
        return result.stdout if result.returncode == 0 else None

    def objects(self, folder):
        """The key of each piece's object in that folder of the bucket, by its name."""
        page = self.call("GET", f"bucket?list-type=2&max-keys=10000&prefix={folder}").decode()
        return {name: key for key, name in re.findall(r"<Key>([^<]*/pieces/([^<]*))</Key>", page)}
