"""The event types that this process has declared to libringtail."""

import ctypes
import os
from typing import Dict, Iterable, Optional, Set, Tuple

_EVENT = b"lttng_python:event"

# Each declaration makes the daemon plan the whole process again, so their number is bounded.
_MOST_SITES = 256
_MOST_ANNOUNCED = 512

_HERE = os.path.dirname(os.path.realpath(__file__))
_library = ctypes.CDLL(os.path.join(_HERE, "..", "..", "lib", "libringtail-agent.so.0"))

_declare = _library.ringtail_agent_site
_declare.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_int32]
_declare.restype = ctypes.c_void_p

_announce = _library.ringtail_agent_announce
_announce.argtypes = [ctypes.c_char_p, ctypes.c_char_p, ctypes.c_size_t]
_announce.restype = None

_emit = _library.ringtail_agent_emit
_emit.argtypes = [ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t] + [ctypes.c_int64] * 3
_emit.restype = None

# A view of the site's first word, so it is true just while a session wants the site's records.
Site = ctypes.c_void_p

_sites: Dict[Tuple[str, int], Site] = {}
_shared_site: Optional[Site] = None
_announced: Set[str] = set()


def _text_list(texts: Iterable[object]) -> bytes:
    joined = "".join([str(text).replace("\0", "\\0") + "\0" for text in texts])
    return joined.encode("utf-8", "backslashreplace")


def _declared(logger: Optional[bytes], level: int) -> Optional[Site]:
    address = _declare(_EVENT, logger, level)
    return Site.from_address(address) if address else None


def _site_of_other_loggers() -> Site:
    global _shared_site
    if _shared_site is None:
        _shared_site = _declared(None, 0)
    return Site() if _shared_site is None else _shared_site


def site_of(logger: str, level: int) -> Site:
    """The site for one logger's records at one level."""
    site = _sites.get((logger, level))
    if site is not None:
        return site
    if len(_sites) >= _MOST_SITES:
        return _site_of_other_loggers()
    site = _declared(_text_list([logger]), level)
    return _sites.setdefault((logger, level), _site_of_other_loggers() if site is None else site)


def announce(loggers: Iterable[str]) -> None:
    """Makes loggers known to `ringtail list`."""
    new = [name for name in loggers if name not in _announced][:_MOST_ANNOUNCED - len(_announced)]
    if new and len(_announced) < _MOST_ANNOUNCED:
        _announced.update(new)
        names = _text_list(new)
        _announce(_EVENT, names, len(names))


def emit(site: Site, texts: Iterable[object], numbers: Tuple[int, int, int]) -> None:
    """Records an event from its texts and its numbers, each in the order of the fields."""
    packed = _text_list(texts)
    _emit(ctypes.addressof(site), packed, len(packed), *numbers)
