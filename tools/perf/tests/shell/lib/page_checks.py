# SPDX-License-Identifier: GPL-2.0
"""What mem_page.sh asks of the pages of its recordings, which are in the current directory."""
import os
import re
import unittest
from pathlib import Path

from selenium.webdriver.common.keys import Keys

from page_figures import PageCase, number

PARCELS = "[heap] main ("
FUNCTION = "</script><img/src=x/onerror=f()>'&lt\ufffd"
THREAD = "<b>\"'&\ufffd\ufffd"


class Page(PageCase):
    def trace(self, samples):
        """The offsets of the object that has that many samples, in the order of time."""
        return self.page.execute_script("""
            const all = view.event.objects.filter(object => object.samples === arguments[0]);
            return all.sort((a, b) => a.name.localeCompare(b.name)).map(object => {
                chooseObject(object);
                return view.trace.points.sort((a, b) => a.time - b.time || a.offset - b.offset)
                    .map(point => point.offset);
            });""", samples)

    def test_figures_are_those_of_the_text(self):
        rows = self.assert_agrees("walk.data")
        self.assertEqual(rows[0][3:6], ["vector<Parcel>", "1", "16.0M"])
        text = self.tables("walk.data", "var_daddr")[0][0]
        self.assertEqual(rows[0][6], text[3], "the spread")
        # The walk overwrites its address, so there may be no certain one at all.
        header = self.report("walk.data", "--stdio", "-g", "none")
        shown = re.search(r"estimated\s(\d+)%", self.page.text("#recording"))
        self.assertAlmostEqual(int(shown[1]), int(re.search(r"(\d+)% estimated", header)[1]),
                               delta=1)

    def test_filters(self):
        everything = sum(number(row[1]) for row in self.assert_agrees("faults.data"))
        for options in (["-S", "touch"], ["-d", "libc.so.6", "--percentage", "relative"],
                        ["--time", "10%/1"], ["--percent-limit", "5"], ["-U"]):
            with self.subTest(options):
                rows = self.assert_agrees("faults.data", *options)
                self.assertLess(sum(number(row[1]) for row in rows), everything)
        self.assertIn("pass --hide-unresolved", self.page.text("#weight"))

    def test_it_starts_with_the_answer(self):
        self.show("walk.data")
        self.assertRegex(self.page.text("#answer li:first-child"),
                         r"^\d+\.\d\d%\[heap\] main \(.*% on Parcel\.next, most in ")
        self.assertRegex(self.page.text("#command"), r"perf record .*\./prog \d+$")

    def test_the_type_is_drawn_in_cache_lines(self):
        self.show("walk.data")
        lines = self.page.execute_script("""
            return [...document.querySelectorAll(".cache-line")].map(line =>
                [line.firstChild.textContent,
                 ...[...line.lastChild.children].map(box => box.title.split(",")[0])]);""")
        self.assertEqual(lines[0], ["line 0", "Parcel.next: bytes 0 to 7",
                                    "Parcel.flag: bytes 8 to 8", "hole: bytes 9 to 15",
                                    "Parcel.weight: bytes 16 to 23",
                                    "Parcel.label: bytes 24 to 255"])
        self.assertEqual(lines[1], ["lines 1\u20133", "Parcel.label: bytes 24 to 255"])
        self.assertEqual(lines[2][1:3], ["Parcel.route[].x: bytes 256 to 259",
                                         "Parcel.route[].y: bytes 260 to 263"])
        self.assertEqual(lines[3], ["lines 5\u20137", "more elements: bytes 320 to 511"])

        self.page.click("#layout button", "next")
        self.assertEqual(self.page.text("#lines-title"), "Lines that touch Parcel.next")
        self.assertEqual(self.page.rows("#lines tbody")[0][5],
                         "parcel = parcel->next; // </script><b>hot</b>")

    def test_a_changed_source_is_not_quoted(self):
        source = next(Path().glob("*/page_workload.cpp"))
        times = source.stat()
        self.addCleanup(os.utime, source, ns=(times.st_atime_ns, times.st_mtime_ns))
        source.touch()
        self.show("walk.data")
        self.assertEqual(self.page.rows("#lines tbody")[0][5], "")

    def test_each_line_is_quoted_from_its_own_file(self):
        self.show("twins.data")
        for name in "apples", "pears":
            self.page.click("#objects tbody button", name)
            self.assertIn(f"{name}++", self.page.rows("#lines tbody")[0][5])

    def test_names_stay_text(self):
        self.show("walk.data")
        self.assertIn(FUNCTION, self.page.text("#flame"))
        self.assertIn(THREAD, self.page.text("#trace-legend"))
        self.show("<i>'\".data")
        self.assertEqual(self.page.title, "Memory profile: <i>'\".data")
        self.assertEqual(self.page.all("img, b, i"), [])
        self.assertEqual(len(self.page.all("script")), 3)

    def test_the_flame_graph_zooms(self):
        self.show("walk.data")
        self.page.click("#flame button", "Parcel.next")
        width, *boxes = self.page.all("#flame, #flame .object, #flame .field")
        self.assertEqual([box.text for box in boxes][1:], ["Parcel.next"])
        self.assertAlmostEqual(boxes[1].size["width"], width.size["width"], delta=1)
        self.assertEqual(self.page.text("#lines-title"), "Lines that touch Parcel.next")
        # The stack, from the outermost frame on.
        self.assertRegex(self.page.text("#flame .code"), f"(?s)main\n.*{re.escape(FUNCTION)}")

    def test_a_scan_and_random_access_differ(self):
        self.show("faults.data")
        rising = [sum(b - a == 4096 for a, b in zip(offsets, offsets[1:])) / len(offsets)
                  for offsets in self.trace(4096)]
        self.assertEqual([round(share, 1) for share in rising], [1, 0])
        self.assertTrue(self.page.execute_script("""
            const canvas = document.querySelector("#trace canvas");
            return canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height)
                .data.some(byte => byte);"""), "nothing is drawn")

    def test_sorting_and_searching(self):
        self.show("faults.data")
        rows = self.page.rows("#objects tbody")
        self.page.click("#objects th button", "Object")
        self.assertEqual([row[2] for row in self.page.rows("#objects tbody")],
                         sorted(row[2] for row in rows))
        self.page.all("#search")[0].send_keys("MMAP")
        found = self.page.rows("#objects tbody")
        self.assertCountEqual(found, [row for row in rows if "mmap" in row[2]])
        self.assertEqual(number(self.page.rows("#objects tfoot")[0][1]),
                         sum(number(row[1]) for row in rows if row not in found))

    def test_the_keyboard_reaches_everything(self):
        self.show("walk.data")
        second = self.page.rows("#objects tbody")[1][2]
        self.page.all("#objects th button")[-1].send_keys(Keys.TAB)
        self.page.press(Keys.DOWN, Keys.ENTER)
        self.assertEqual(self.page.text("#object-title"), second)
        self.page.press(Keys.UP, Keys.ENTER, Keys.TAB, Keys.ENTER)
        self.assertEqual(self.page.text("#lines-title"), "Lines that touch Parcel.next")

        for _ in range(20):
            if self.page.press(Keys.TAB) == "all":
                break
        self.assertEqual(self.page.press(Keys.DOWN, Keys.DOWN, Keys.ENTER), "Parcel.next")
        self.assertEqual(self.page.text("#flame [aria-current]"), "Parcel.next")

    def test_an_empty_view_names_the_option(self):
        self.show("bare.data")
        self.assertIn("record with --allocs", self.page.text("#answer"))
        self.assertIn("record with --allocs", self.page.text("#layout-hint"))
        self.assertIn("record with -g", self.page.text("#flame-hint"))

    def test_what_is_left_out_is_summed(self):
        self.show("many.data")
        self.page.click("#objects tfoot button", "Show")
        rows, rest = self.page.rows("#objects tbody"), self.page.rows("#objects tfoot")[0]
        text = self.tables("many.data", "var_daddr")[0]
        self.assertEqual(len(rows), 2000)
        self.assertEqual(rest[2], f"{len(text) - 2000:,} more objects ")
        self.assertEqual(sum(number(row[1]) for row in [*rows, rest]), sum(row[1] for row in text))

        # Its first object is scanned in 300,000 steps, which are too many to keep.
        offsets = self.trace(300_000)[0]
        self.assertLess(len(offsets), 100_000)
        self.assertGreater(sum(b - a == 8 for a, b in zip(offsets, offsets[1:])),
                           0.9 * len(offsets))
        self.assertGreater(offsets[-1], 8 * 299_000)


if __name__ == "__main__":
    unittest.main(verbosity=2)
