"""The Flask application: the one place where the parts are wired together."""

from flask import Response, g, request
from flask_openapi import OpenAPI

from kmeans_jobs.settings import Settings
from service import openapi, problems
from service.access import Access
from service.body import GATHERED_BYTES
from service.context import Context, current
from service.readers import bad_options
from service.routes import docs, health, jobs, models, page, pictures, results

INFO = {
    "title": "kmeans-service",
    "version": "1",
    "description": "Post rows, poll the job, get clusters; then score new rows against them.",
}


def create_app(settings: Settings) -> OpenAPI:
    app = OpenAPI(
        __name__,
        info=INFO,
        security_schemes={"key": {"type": "http", "scheme": "bearer"}},
        validation_error_model=problems.ProblemDocument,
        validation_error_callback=lambda error: bad_options(error).response(),
        doc_ui=False,
        static_folder=None,
    )
    app.openapi_version = "3.1.0"
    app.url_map.merge_slashes = False
    app.extensions["kmeans"] = Context(settings)
    access = Access(settings)

    @app.before_request
    def admit() -> None:
        g.owner = access.admit(request.path, request.environ)

    app.after_request(_send)
    app.register_error_handler(Exception, problems.respond)
    for routes in (jobs, results, pictures, models, health):
        app.register_api(routes.blueprint)
    app.register_blueprint(docs.blueprint)
    app.register_blueprint(page.blueprint)
    app.extensions["openapi"] = openapi.complete(app)
    return app


def _send(response: Response) -> Response:
    # A client can be slow to take a large answer. A submission is exempt: it must learn its id.
    if (response.content_length or 0) > GATHERED_BYTES and not response.location:
        downloads = current().downloads
        try:
            downloads.enter()
            response.call_on_close(downloads.leave)
            response.direct_passthrough = False  # or Werkzeug would not call it
        except problems.Problem as refusal:
            response.close()
            response = refusal.response()
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response
