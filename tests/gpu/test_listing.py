"""Which OpenCL devices are listed, on the platforms of mock_opencl.c."""

import os
import re

from harness import ProgramTest


def card(name, platform, query="none", domain=0, bus=0, uuid=-1, versions="3.0 3.0"):
    return f"{name} {platform} {versions} {query} {domain} {bus} {uuid}"


class Listing(ProgramTest):
    def listing(self, *cards):
        folder = os.environ["MOCK_OPENCL_FOLDER"]
        variables = os.environ | {"LD_LIBRARY_PATH": folder, "MOCK_OPENCL": "\n".join(cards)}
        return self.succeeds("devices", env=variables).stdout

    def assert_lists(self, names, *cards):
        found = re.findall(r"(?m)^opencl:(\d+) +(\w+), 1.0 GiB, GPU", self.listing(*cards))
        self.assertEqual(found, [(str(i), name) for i, name in enumerate(names)])

    def test_a_card_on_two_platforms_is_one_device(self):
        self.assert_lists("a", card("a", 0, uuid=7), card("b", 1, "khr", bus=1, uuid=7))
        for query in ("khr", "nv", "amd"):
            with self.subTest(query):
                first = card("a", 0, "khr", domain=2, bus=200, uuid=1)
                self.assert_lists("a", first, card("b", 1, query, domain=2, bus=200, uuid=2))

    def test_two_cards_on_three_platforms_are_two(self):
        cards = [card(name, i // 2, "khr", bus=1 + i % 2) for i, name in enumerate("abcdef")]
        self.assert_lists("ab", *cards)

    def test_different_cards_stay_apart(self):
        for first, second in (
            ({}, {}),
            ({"uuid": 0}, {"uuid": 0}),
            ({"uuid": 1}, {"uuid": 2}),
            ({"query": "khr", "bus": 1, "uuid": 1}, {"query": "amd", "bus": 2, "uuid": 1}),
            ({"query": "khr", "bus": 1}, {"query": "nv", "domain": 1, "bus": 1}),
        ):
            with self.subTest(first=first, second=second):
                self.assert_lists("ab", card("a", 0, **first), card("b", 1, **second))

    def test_identical_cards_of_one_platform_stay_apart(self):
        same = {"query": "khr", "bus": 1, "uuid": 1}
        self.assert_lists("aa", card("a", 0, **same), card("a", 0, **same))
        self.assert_lists("ab", card("a", 0, **same), card("b", 1, **same), card("b", 1, **same))

    def test_old_platforms_and_devices_are_skipped_and_hide_no_new_one(self):
        old = card("a", 0, uuid=1, versions="1.1 1.2"), card("b", 1, uuid=1, versions="1.2 1.1")
        new = card("c", 2, uuid=1, versions="1.2 1.2"), card("d", 3, versions="2.0 2.0")
        self.assert_lists("cd", *old, *new)
        self.assertIn("no platform has a device with OpenCL 1.2 or later", self.listing(*old))
