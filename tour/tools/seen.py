"""How much of a file a model has read with its tools. A passage that it read twice counts once."""

from collections.abc import Iterable

from tour.tools.tool import FilePage, Json, ToolResult


def characters_read(path: str, results: Iterable[tuple[Json, ToolResult]], shown: int = 0) -> int:
    """Those beyond the first `shown`, which its prompt held. A search reads nothing."""
    pages: list[FilePage] = [result.page for _, result in results if result.page and result.page.path == path]
    total = 0
    reached = shown
    for page in sorted(pages):
        total += max(page.end - max(page.start, reached), 0)
        reached = max(reached, page.end)
    return total
