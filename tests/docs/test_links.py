"""Checks that every relative link and anchor in the project's Markdown files resolves."""

import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def prose(page):
    """Returns the page's text without its fenced code blocks."""
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def anchors(page):
    """Yields the anchor that GitHub gives each heading. It numbers repeated ones."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.+)$", prose(page), re.M):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def relative_links(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [link for link in links if not re.match(r"[a-z]+:", link)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.is_file() and anchor in anchors(target) if anchor else target.exists()


def broken_links(page):
    return [link for link in relative_links(page) if not resolves(page, link)]


class Links(unittest.TestCase):
    def test_every_link_resolves(self):
        # The other folders may hold build outputs and downloaded packages.
        pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("tests/**/*.md")]
        pages += ROOT.glob("bindings/*/README.md")
        self.assertIn(ROOT / "README.md", pages)
        for page in pages:
            with self.subTest(page=str(page.relative_to(ROOT))):
                self.assertEqual(broken_links(page), [])

    def test_each_index_lists_every_page_of_its_folder(self):
        for folder in (ROOT / "docs/proofhouse", ROOT / "docs/assay"):
            listed = {"README.md", *relative_links(folder / "README.md")}
            self.assertEqual({page.name for page in folder.glob("*.md")} - listed, set())

    def test_a_missing_file_or_heading_is_found(self):
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "page.md")
            page.write_text(
                "# The `--x` flag\n## Use\n## Use\n```\n# Comment\n[a](fenced.md)\n```\n"
                "[a](#the---x-flag) [`b`](page.md#use-1) [c](https://example.org) `[d](code.md)`\n"
                "[e](absent.md) [f](page.md#use-2) [g](#comment)\n"
            )
            self.assertEqual(broken_links(page), ["absent.md", "page.md#use-2", "#comment"])


if __name__ == "__main__":
    unittest.main()
