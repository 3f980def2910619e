#!/bin/sh
# -I ignores any other Python's settings, and -B writes nothing into this folder.
here=$(dirname "$(readlink -f "$0")")${inside}
exec "$here/python/bin/python3.11" -I -B -m mlab "$@"
