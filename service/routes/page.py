"""The web page, its assets and the sample table. They hold no user's data, so they need no key."""

from importlib.resources import files

from flask import Blueprint, Response

from service.views.example import customers_csv

# The report that the page shows carries its plots as data URLs.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

blueprint = Blueprint(
    "page",
    __name__,
    static_folder=str(files("service.views") / "assets"),
    static_url_path="/assets",
)


@blueprint.get("/")
def page() -> Response:
    return blueprint.send_static_file("index.html")


@blueprint.get("/sample.csv")
def sample() -> Response:
    return Response(customers_csv(), mimetype="text/csv")


@blueprint.after_request
def restrict(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = POLICY
    return response
