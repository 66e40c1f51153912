"""nginx in front of a service, on loopback, with HTTPS and the settings of docs/operations.md."""

import re
import socket
import subprocess
from contextlib import contextmanager

from support.service import until
from support.tree import ROOT

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    gzip on;
    gzip_proxied any;
    gzip_min_length 1;
    gzip_types application/json text/javascript text/css;
    {folders}
    server {{
        listen 127.0.0.1:{port} ssl http2;
        ssl_certificate certificate.pem;
        ssl_certificate_key key.pem;
        {location}
    }}
}}
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def reverse_proxy(service, folder):
    """Gives the proxy's address. Its certificate is signed by itself."""
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "
                   "-subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem".split(),
                   cwd=folder, check=True, capture_output=True)
    manual = (ROOT / "docs" / "operations.md").read_text()
    [location] = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(CONFIGURATION.format(
        port=port, location=re.sub(r"http://[\d.:]+", service.url, location),
        folders=" ".join(f"{use}_temp_path {use};"
                         for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))))
    with subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", folder / "nginx.conf",
                           "-e", "stderr"]) as nginx:
        try:
            until(lambda: nginx.poll() is not None or is_listening(port))
            assert nginx.poll() is None
            yield f"https://127.0.0.1:{port}"
        finally:
            nginx.terminate()
