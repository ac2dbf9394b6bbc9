"""A file system of a few megabytes, which a test can really fill. It needs no privileges."""

import errno
import functools
import os
import subprocess
import unittest
from pathlib import Path

MOUNT = 'mount -t tmpfs -o size="$1" tmpfs "$2" && echo mounted && exec cat'
UNSHARE = ("unshare", "--map-root-user", "--mount")


@functools.cache
def can_mount():
    command = [*UNSHARE, "mount", "-t", "tmpfs", "tmpfs", "/tmp"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class SmallDisk:
    """It is at `folder` only for commands that start with `prefix`. The test sees it at `view`."""

    def __init__(self, test, folder, size):
        if not can_mount():
            raise unittest.SkipTest("this system does not let users mount a tmpfs in a namespace")
        # A symbolic link in `view` would lead to the real disk, and fill() would then fill that.
        folder = folder.resolve()
        folder.mkdir(exist_ok=True)
        command = [*UNSHARE, "sh", "-c", MOUNT, "sh", str(size), folder]
        holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        test.addCleanup(holder.communicate)
        assert holder.stdout.readline() == b"mounted\n"
        self.folder = folder
        self.view = Path(f"/proc/{holder.pid}/root{folder}")
        self.prefix = ("nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials")

    def fill(self, leaving=0):
        """Takes the space that is free, as another program might."""
        descriptor = os.open(self.view / "filler", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        try:
            while True:
                os.write(descriptor, bytes(1 << 16))
        except OSError as error:
            assert error.errno == errno.ENOSPC, error
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - leaving)
        finally:
            os.close(descriptor)

    def empty(self):
        (self.view / "filler").unlink(missing_ok=True)
