"""Draws the figures of a directory that ecga has written with --out."""

import argparse
import sys
from pathlib import Path

from ecga.plot.table import InputError


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m ecga.plot",
        description=__doc__,
        epilog="Example: python -m ecga.plot my-sweep",
    )
    parser.add_argument("directory", type=Path, metavar="DIR")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to put the figures (DIR)")
    parser.add_argument("--quiet", action="store_true", help="do not list the files written")
    options = parser.parse_args(arguments)

    try:
        # Imported late, so that a missing matplotlib gets a message and not a traceback.
        from ecga.plot.directory import draw_directory

        written = draw_directory(options.directory, options.out or options.directory)
    except ModuleNotFoundError as error:
        return _fail(f"{error}; run: {sys.executable} -m pip install matplotlib", 1)
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(str(error), 1)
    except KeyboardInterrupt:
        return 130
    if not options.quiet:
        print(*written, sep="\n")
    return 0


def _fail(message: str, status: int) -> int:
    print(f"ecga.plot: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
