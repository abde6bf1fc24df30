"""Who may call, and whose jobs they see."""

import hashlib
from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

from kmeans_jobs.settings import Settings, is_loopback
from service.problems import Problem

LOCAL_OWNER = "local"
GUARDED_PREFIX = "/v1/"
SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Access:
    def __init__(self, settings: Settings) -> None:
        self._owners = frozenset(_digest(key.encode()) for key in settings.api_keys)
        self._hosts = {host.lower() for host in settings.allowed_hosts}
        self._any_address = settings.auth == "off"
        self._last_good_host: str | None = None

    def admit(self, path: str, environ: Mapping[str, str]) -> str | None:
        """The caller's identity (None outside the guarded routes). Raises a 401 or a 403."""
        if self._owners:
            return self._key_holder(environ) if path.startswith(GUARDED_PREFIX) else None
        # With no key to ask for, the risk is a web page that uses the operator's own browser.
        host = environ.get("HTTP_HOST", "localhost")
        if host != self._last_good_host:
            self._check_host(host)
            self._last_good_host = host
        if environ["REQUEST_METHOD"] not in SAFE_METHODS and _is_cross_site(host, environ):
            raise Problem(403, "Requests from another site's pages need KMEANS_API_KEYS to be set.")
        return LOCAL_OWNER

    def _key_holder(self, environ: Mapping[str, str]) -> str:
        scheme, _, key = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
        # Comparing digests gives away nothing about a key through timing.
        owner = _digest(key.strip().encode("latin-1"))
        if scheme.lower() != "bearer" or owner not in self._owners:
            detail = "Send a valid API key, as `Authorization: Bearer KEY`."
            raise Problem(401, detail, headers={"WWW-Authenticate": "Bearer"})
        return owner

    def _check_host(self, host: str) -> None:
        """Refuse a name that someone may have pointed at this machine (DNS rebinding)."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            known = is_loopback(name) or self._hosts & {name, "*"}
            if known or (self._any_address and ip_address(name)):
                return
        except ValueError:
            pass
        raise Problem(403, "This Host is not the server's own. Add it to KMEANS_ALLOWED_HOSTS.")


def _is_cross_site(host: str, environ: Mapping[str, str]) -> bool:
    site, origin = environ.get("HTTP_SEC_FETCH_SITE"), environ.get("HTTP_ORIGIN")
    if site is not None:
        return site not in ("same-origin", "none")
    return origin is not None and origin.partition("://")[2].lower() != host.lower()


def _digest(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()[:32]
