"""Ctrl-C as a flag."""

import signal

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class StopRequest:
    """Notes Ctrl-C and its kin instead of raising, so that no callback is cut short."""

    def __init__(self) -> None:
        self.made = False
        for number in _SIGNALS:
            signal.signal(number, self._note)
        # The launchers block SIGINT, which holds a Ctrl-C during the imports back until now.
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)

    def _note(self, *_: object) -> None:
        self.made = True
