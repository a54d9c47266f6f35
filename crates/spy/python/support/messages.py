from collections.abc import Callable

_listeners: list[tuple[str, Callable[[], None]]] = []


def when_i_receive(message: str) -> Callable[[Callable[[], None]], None]:
    return lambda script: _listeners.append((message, script))


def broadcast(message: str) -> None:
    for awaited, script in _listeners:
        if awaited == message:
            script()
