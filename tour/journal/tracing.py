"""OpenTelemetry spans around the SDK's own. They carry names and numbers, never content."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tour.schema.errors import InputError, require_extra

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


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


def set_status(status: str) -> None:
    if is_on():
        from opentelemetry import trace

        trace.get_current_span().set_attribute("tour.status", status)


def current() -> dict[str, str]:
    carrier: dict[str, str] = {}
    if is_on():
        from opentelemetry import propagate

        propagate.inject(carrier)
    return carrier


@contextmanager
def exporting() -> Iterator[str]:
    """Export spans if the standard variables ask for it. Yields the reason why that cannot be done, if any."""
    wanted = any(map(os.environ.get, _ENDPOINTS)) or os.environ.get("OTEL_TRACES_EXPORTER") == "otlp"
    if not wanted or os.environ.get("OTEL_TRACES_EXPORTER") == "none" or os.environ.get("OTEL_SDK_DISABLED") == "true":
        yield ""
        return
    if "grpc" in (os.environ.get(f"OTEL_EXPORTER_OTLP_{name}") for name in ("PROTOCOL", "TRACES_PROTOCOL")):
        yield "no traces are sent: tour exports over http/protobuf, and OTEL_EXPORTER_OTLP_PROTOCOL asks for grpc"
        return
    try:
        require_extra("otel", "opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http")
    except InputError as error:
        yield f"no traces are sent: {error.problems[0].message}; {error.problems[0].hint}"
        return
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = trace.get_tracer_provider()
    if not isinstance(provider, TracerProvider):  # else the host program has set up its own
        named = "OTEL_SERVICE_NAME" in os.environ or "service.name" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
        provider = TracerProvider(resource=Resource.create({} if named else {"service.name": "tour"}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    try:
        yield ""
    finally:
        provider.force_flush(1000)
