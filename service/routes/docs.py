"""The OpenAPI document, and Swagger UI served from its package."""

from importlib.resources import files

from flask import Blueprint, Response, current_app

from service.responses import json_response

blueprint = Blueprint(
    "docs",
    __name__,
    static_folder=str(files("flask_openapi_swagger") / "templates" / "swagger"),
    static_url_path="/docs/assets",
)

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>kmeans-service API</title>
<link rel="icon" href="docs/assets/images/swagger.svg">
<link rel="stylesheet" href="docs/assets/css/swagger-ui.css">
<div id="api"></div>
<script src="docs/assets/js/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({url: "openapi.json", dom_id: "#api", validatorUrl: null})</script>
</html>
"""


@blueprint.get("/docs")
def browser() -> str:
    return PAGE


@blueprint.get("/openapi.json")
def document() -> Response:
    return json_response(current_app.extensions["openapi"])
