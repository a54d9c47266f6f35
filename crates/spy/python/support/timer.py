import time

_started = time.monotonic()


def timer() -> float:
    return round(time.monotonic() - _started, 3)
