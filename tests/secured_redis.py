"""A Redis as other hosts would reach it: over TLS, with a password."""

import secrets

import trustme

from tests.stack import RedisServer, free_port


class SecuredRedis(RedisServer):
    """Listens on `addresses`, with a certificate from an authority made up in `folder`."""

    def __init__(self, folder, addresses=("127.0.0.1",), prefix=()):
        self.password, self.port = secrets.token_hex(), free_port()
        self.authority_file, identity = folder / "authority.pem", folder / "identity.pem"
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.authority_file)
        authority.issue_cert(*addresses).private_key_and_cert_chain_pem.write_to_path(identity)
        super().__init__(
            *("--requirepass", self.password, "--bind", *addresses, "--tls-port", self.port),
            *("--tls-cert-file", identity, "--tls-key-file", identity, "--tls-auth-clients", "no"),
            prefix=prefix,
        )
        self.url += f"?password={self.password}"

    def tls_url(self, address="127.0.0.1"):
        server = f"rediss://:{self.password}@{address}:{self.port}/0"
        return f"{server}?ssl_ca_certs={self.authority_file}"
