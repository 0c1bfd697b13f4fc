"""The dict that C fills with a struct's keys, and then copies for each of many rows."""

SHARED_KEYS = 28  # about as many as CPython shares


def empty_row(fields: int) -> dict[str, object]:
    """Copies of an object's dict share its keys (PEP 412), which makes them small and quick."""
    if fields > SHARED_KEYS:
        return {}
    owner = type("Row", (), {})
    for _ in range(SHARED_KEYS - fields):  # each object leaves the next less room for further keys
        owner()
    row: dict[str, object] = vars(owner())
    return row
