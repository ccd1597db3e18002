"""A thread-safe cache, bounded in bytes, that forgets what was used longest ago."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")

# Charged to every entry, which bounds their number too.
_OVERHEAD = 100_000


class Cache(Generic[Value]):
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()
        self.used = 0

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def take(self, key: Hashable) -> Value | None:
        with self._lock:
            return self._remove(key)

    def put(self, key: Hashable, value: Value, size: int) -> None:
        with self._lock:
            self._remove(key)
            self._entries[key] = value, size + _OVERHEAD
            self.used += size + _OVERHEAD
            # The biggest entry is free of charge, or one huge run would evict itself and all the others.
            while self.used > self._budget and self.used - self._biggest() > self._budget:
                self._remove(next(iter(self._entries)))

    def _biggest(self) -> int:
        return max(size for _, size in self._entries.values())

    def _remove(self, key: Hashable) -> Value | None:
        value, size = self._entries.pop(key, (None, 0))
        self.used -= size
        return value
