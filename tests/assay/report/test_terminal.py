"""Progress and the summary on a real terminal."""

import contextlib
import fcntl
import os
import struct
import termios

from written_record import RecordCase, faster

ERASE = "\r\x1b[K"


class Terminal(RecordCase):
    def shown(self, columns, *arguments):
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.environment |= {"TERM": "xterm", "NO_COLOR": "1"}
        process = self.start(*arguments, stdout=theirs, stderr=theirs)
        os.close(theirs)
        data = b""
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 4096):
                data += piece
        process.wait()
        return data.decode()

    def test_the_summary_fits_80_columns(self):
        self.store(faster())
        lines = self.shown(80, "report", "in.json").splitlines()
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertIn("  Evidence in every row: measured", lines)
        self.assertNotIn("in every row", self.shown(120, "report", "in.json"))

    def test_progress_starts_at_once_names_the_case_and_never_wraps(self):
        names = ("-L", "n", "one," + "é" * 60)
        draws = self.shown(50, "compare", "-r1", *names, "true {n}", "true").split(ERASE)[1:-1]
        self.assertEqual(draws[0], "warming up, then the first pair (n=one)")
        self.assertIn("warming up, then the first pair (n=" + "é" * 7, draws)
