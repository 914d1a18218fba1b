"""serve."""

import os
import sys
from argparse import Namespace

from bdra_scheduler.cli.observer import STDERR
from bdra_scheduler.report.terminal import say
from bdra_scheduler.web import server
from bdra_scheduler.web.site import Site


def serve(arguments: Namespace) -> None:
    with server.listen(arguments.host, arguments.port) as listener:
        site, address = (
            Site.open(arguments.folder, arguments.model, arguments.jobs),
            server.address(listener),
        )
        if token := os.environ.get("BDRA_TOKEN", "").strip():  # Logs are no place for this one.
            say(f"Open {address}, and sign in with BDRA_TOKEN.")
        else:
            token = site.folder.token()
            say(f"Open this link, which signs you in: {address}?token={token}")
        sys.stdout.flush()
        STDERR.note(f"Uploads are kept in {site.folder.path}. Ctrl-C stops the service.")
        if not server.is_private(listener):
            STDERR.warn("Other machines may reach this, and it is not encrypted. Put TLS in front.")
        hosts = [arguments.host, *os.environ.get("BDRA_HOSTS", "").replace(",", " ").split()]
        server.run(site, listener, token, hosts)
