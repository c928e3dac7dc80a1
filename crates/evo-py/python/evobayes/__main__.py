"""The command `evo`."""

import signal
import sys

from . import _native


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # Python would only take note of Ctrl-C, and act when the command has ended.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["evo", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
