"""Errors as RFC 9457 problem documents."""

import logging
from collections.abc import Iterable, Mapping
from http import HTTPStatus

import redis
from flask import Response, request
from gunicorn.http.errors import (
    InvalidRequestLine,
    LimitRequestHeaders,
    LimitRequestLine,
    ParseException,
)
from pydantic import BaseModel, Field
from werkzeug.exceptions import HTTPException

from kmeans_jobs.arrays import ArrayGoneError
from kmeans_jobs.logs import log
from service.responses import json_response

MEDIA_TYPE = "application/problem+json"
MAX_ERRORS = 20
RETRY_SOON = {"Retry-After": "1"}


class Fault(BaseModel):
    pointer: str = Field(description="The option, or the row and column, as a JSON pointer.")
    detail: str


class ProblemDocument(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    errors: list[Fault] = []


class Problem(Exception):
    def __init__(
        self,
        status: int,
        detail: str,
        errors: Iterable[tuple[str, str]] = (),
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(detail)
        self.status, self.detail = status, detail
        self.errors = list(errors)[:MAX_ERRORS]
        self.headers = headers or {}

    def response(self) -> Response:
        document: dict[str, object] = {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "detail": self.detail,
        }
        if self.errors:
            document["errors"] = [{"pointer": p, "detail": d} for p, d in self.errors]
        response = json_response(document, self.status, MEDIA_TYPE)
        response.headers.update(self.headers)
        return response

    def message(self) -> bytes:
        """The whole HTTP message, for a request that never reached Flask."""
        response = self.response()
        head = f"HTTP/1.1 {response.status}\r\nConnection: close\r\n{response.headers}"
        return head.encode() + response.get_data()


def invalid(pointer: str, detail: str) -> Problem:
    return Problem(422, detail, [(pointer, detail)])


def busy(detail: str) -> Problem:
    return Problem(429, detail, headers=RETRY_SOON)


def unknown_job() -> Problem:
    return Problem(404, "There is no such job. It may have expired or been deleted.")


def unparsed(error: Exception) -> Problem:
    """For an error in gunicorn, which reads the request line and the headers."""
    match error:
        case LimitRequestLine():
            return Problem(414, "The URL is too long. Send long options in a JSON body or a form.")
        case LimitRequestHeaders():
            return Problem(431, "The headers are too many or too long.")
        case InvalidRequestLine():
            detail = "The request line is not valid HTTP. Is the URL percent-encoded?"
            return Problem(400, detail)
        case ParseException():
            return Problem(400, f"The request is not valid HTTP ({type(error).__name__}).")
    return _internal(error)


def respond(error: Exception) -> Response:
    return _as_problem(error).response()


def _as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case ArrayGoneError():
            return unknown_job()
        case HTTPException():
            headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
            return Problem(error.code or 500, error.description or "", headers=headers)
        case redis.RedisError():
            log("redis unavailable", logging.WARNING, cause=type(error).__name__)
            return Problem(503, "Redis is not available. Try again shortly.", headers=RETRY_SOON)
        case MemoryError():
            log("out of memory", logging.ERROR, error, route=request.endpoint)
            return Problem(503, "The server has too little memory for this.", headers=RETRY_SOON)
    return _internal(error, route=request.endpoint, job_id=(request.view_args or {}).get("job_id"))


def _internal(error: Exception, **fields: object) -> Problem:
    log("request failed", level=logging.ERROR, error=error, **fields)
    return Problem(500, "The request met a fault, which the server's log shows.")
