"""OpenTelemetry spans around the SDK's own. They carry names and numbers, never content."""

import contextvars
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tour.schema.errors import InputError, require_extra

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_PROTOCOLS = ("OTEL_EXPORTER_OTLP_PROTOCOL", "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL")
FLUSH_MILLISECONDS = 1000


def is_on() -> bool:
    return "opentelemetry.sdk.trace" in sys.modules


@contextmanager
def span(name: str, parent: dict[str, str] | None = None, **attributes: str | int) -> Iterator[None]:
    """`parent` is what `current` gave in another process."""
    if not is_on():
        yield
        return
    from opentelemetry import propagate, trace

    named = {f"tour.{key}": value for key, value in attributes.items()}
    context = propagate.extract(parent) if parent else None
    with trace.get_tracer("tour").start_as_current_span(
        f"tour.{name}", context, attributes=named, record_exception=False, set_status_on_exception=False
    ) as opened:
        try:
            yield
        except Exception as error:  # its text may quote a model or a file, so only its kind is sent
            opened.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


class LotTrace:
    """The spans of a lot and of its attempt. They outlive each step's task, so they stay open in their own context."""

    def __init__(self, lot: str) -> None:
        self._lot = lot
        self._context = contextvars.copy_context()
        self._lot_span = self._open("lot")
        self._attempt_span: ExitStack | None = None

    def within_attempt(self, number: int, tier: str) -> contextvars.Context:
        """The context in which a step of that attempt is to run."""
        if self._attempt_span is None:
            self._attempt_span = self._open("attempt", attempt=number, tier=tier)
        return self._context.copy()

    def end_attempt(self, status: str) -> None:
        if self._attempt_span:
            self._close(self._attempt_span, status)
        self._attempt_span = None

    def end(self, status: str) -> None:
        self.end_attempt("unfinished")
        self._close(self._lot_span, status)

    def _open(self, name: str, **attributes: str | int) -> ExitStack:
        stack = ExitStack()
        if is_on():
            self._context.run(stack.enter_context, span(name, None, lot=self._lot, **attributes))
        return stack

    def _close(self, stack: ExitStack, status: str) -> None:
        if is_on():
            from opentelemetry import trace

            self._context.run(trace.get_current_span).set_attribute("tour.status", status)
            self._context.run(stack.close)


def current() -> dict[str, str]:
    carrier: dict[str, str] = {}
    if is_on():
        from opentelemetry import propagate

        propagate.inject(carrier)
    return carrier


@contextmanager
def exporting() -> Iterator[str]:
    """Export spans if the standard variables ask for it. Yields a warning if that cannot be done."""
    if not _is_asked_for():
        yield ""
        return
    obstacle = _obstacle()
    if obstacle:
        yield f"no traces are sent: {obstacle}"
        return
    with _flushing_provider():
        yield ""


def _is_asked_for() -> bool:
    exporter = os.environ.get("OTEL_TRACES_EXPORTER")
    if exporter == "none" or os.environ.get("OTEL_SDK_DISABLED") == "true":
        return False
    return exporter == "otlp" or any(map(os.environ.get, _ENDPOINTS))


def _obstacle() -> str | None:
    if "grpc" in map(os.environ.get, _PROTOCOLS):
        return "tour exports over http/protobuf, and OTEL_EXPORTER_OTLP_PROTOCOL asks for grpc"
    try:
        require_extra("otel", "opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http")
    except InputError as error:
        return f"{error.problems[0].message}; {error.problems[0].hint}"
    return None


@contextmanager
def _flushing_provider() -> Iterator[None]:
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = trace.get_tracer_provider()
    if not isinstance(provider, TracerProvider):  # else the host program has set up its own
        is_named = "OTEL_SERVICE_NAME" in os.environ or "service.name" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
        attributes = {} if is_named else {"service.name": "tour"}
        provider = TracerProvider(resource=Resource.create(attributes))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.force_flush(FLUSH_MILLISECONDS)
