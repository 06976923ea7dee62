"""The web UI, as a user sees it in Chromium."""

import unittest
from contextlib import ExitStack

from browser import BUILD, SCENARIOS, Browser
from selenium.webdriver import ActionChains

MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>bold</b>"


class BrowserTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = browser = Browser(cls.enterClassContext(ExitStack()))
        browser.run("submit", "--name", "many", str(BUILD / "examples/tiny_tasks"), "1", "100000")
        text = MARKUP.encode() + b"\xff"
        browser.run(
            "submit", "--name", text, "--conf", b"note=" + text, SCENARIOS, "tour", text, code=1
        )
        browser.open("apps")
        cls.many, cls.tour = (
            browser.find("td a", name).get_attribute("href").partition("#/")[2]
            for name in ("many", MARKUP)
        )

    def tearDown(self):
        self.assertEqual(self.browser.console_errors(), [])

    def test_clicks_from_a_failed_job_to_its_failing_tasks_log(self):
        browser = self.browser
        browser.open("apps")
        browser.find("td a", MARKUP).click()
        browser.find("tbody tr", "Count inspected.cc")
        browser.find("tbody tr", "failed").find_element("link text", "Count").click()
        browser.find("h2", "Job 2")
        browser.find("a.button", "Open the log of task 2").click()

        self.assertRegex(
            browser.find(".page-title", "Task 2").text, r"Stage 3[^$]*inspected\.cc:\d+"
        )
        printed = browser.find(".log tr", "about to fail on")
        self.assertIn(f"attempt 0 about to fail on {MARKUP}\ufffd", printed.text)
        self.assertEqual(len(browser.all(".log tr", "checking row 2")), 4)
        self.assertEqual(browser.all(".log tr", "checking row 1"), [])

    def test_every_page_shows_its_data_as_text_in_light_and_dark(self):
        browser = self.browser
        pages = {
            "apps": MARKUP,
            "cluster": "0 of 2",
            self.tour: MARKUP,
            f"{self.tour}/jobs/1": "Stage 0 · skipped",
            f"{self.tour}/queries": "No query has ended",
            f"{self.tour}/stages": "Range › Map › ReduceByKey",  # noqa: RUF001
            f"{self.tour}/stages/0": "Shuffle rows written",
            f"{self.tour}/stages/3": MARKUP,
            f"{self.tour}/stages/3/tasks/2": MARKUP,
            f"{self.tour}/timeline": "Failed",
            f"{self.tour}/executors": "2 cores · 1 GiB",
            f"{self.tour}/storage": "4 / 4",
            f"{self.tour}/accumulators": "rows seen",
            f"{self.tour}/logs": MARKUP,
            f"{self.tour}/settings": MARKUP,
        }
        backgrounds = set()
        for _ in ("light", "dark"):
            for address, text in pages.items():
                with self.subTest(address):
                    browser.open(address)
                    self.assertIn(text, browser.find("main").text)
                    self.assertEqual(browser.all("main img, h1 img, b"), [])
            backgrounds.add(browser.find("html").value_of_css_property("background-color"))
            browser.find("button.theme").click()
        self.assertEqual(len(backgrounds), 2)

    def test_the_graph_shows_a_shuffle_and_a_cache_and_leads_to_a_stage(self):
        browser = self.browser
        browser.open(f"{self.tour}/jobs/1")
        self.assertEqual(len(browser.all(".graph .edge.feed")), 1)
        self.assertIn("ReduceByKey", browser.find(".graph .step.cached").text)
        self.assertEqual(browser.find(".graph .step.cached .flag").text, "cache hit")
        browser.find(".graph .step", "Values").click()
        browser.find("h2", "Stage 2")

    @unittest.skipUnless((BUILD / "bin/minispark-sql").exists(), "SQL was not built")
    def test_an_ended_querys_plan_has_rows_and_times_and_its_text_stays_text(self):
        browser = self.browser
        markup = MARKUP.replace("'", "")
        join = (
            f"SELECT /*+ MERGE(a) */ count(*), max(concat(a.id, '{markup}')) "
            "FROM range(1000) a JOIN range(700) b USING (id) "
            "WHERE b.id >= (SELECT count(*) FROM range(9))"
        )
        shuffled = "SET spark.sql.adaptive.singleTaskRows=0"
        browser.run("sql", "-e", f"{shuffled}; {join}; SELECT 1 DIV id FROM range(1)", code=1)
        browser.open("apps/last/queries")
        browser.find("tbody tr", "failed").find_element("partial link text", "DIV").click()
        self.assertIn("DIVIDE_BY_ZERO", browser.find(".notice").text)

        browser.open("apps/last/queries")
        browser.find("td a", markup).click()
        self.assertRegex(browser.find(".graph .step", "Join").text, r"691 rows · [\d.]+ [µm]?s")
        self.assertGreaterEqual(len(browser.all(".graph .edge.feed")), 3)
        browser.find(".graph .group", "Subquery")
        self.assertEqual(browser.find(".statement").text, join)
        self.assertIn(markup, browser.find("tbody tr", "max(").text)
        self.assertEqual(browser.all("main img, b"), [])
        browser.find(".jobs a").click()
        browser.find("h2", "Job")
        browser.open("apps/last/accumulators")
        browser.find("main", "No job has added")

    def test_a_search_of_the_logs_is_a_link_that_needs_signing_in(self):
        browser = self.browser
        browser.open(f"{self.tour}/logs")
        browser.find("input[name=q]").send_keys("ROW 2")
        browser.until(lambda: len(browser.all(".log tr")) == 4)
        link = browser.driver.current_url
        self.assertEqual(link, f"{browser.url}/#/{self.tour}/logs?q=ROW+2")
        self.assertEqual(browser.driver.execute_script("return document.cookie"), "")

        browser.driver.delete_all_cookies()
        browser.driver.refresh()
        browser.find("body", "You are not signed in")
        browser.driver.get(browser.sign_in_url)
        browser.driver.get(link)
        self.assertEqual(browser.find("mark").text, "row 2")
        self.assertTrue(all("401" in error for error in browser.console_errors()))

    def test_a_hundred_thousand_tasks_are_paged_and_zoomed(self):
        browser = self.browser
        browser.open(f"{self.many}/stages/0")
        self.assertLess(len(browser.all("main *")), 2000)
        browser.find(".pager a", "Last").click()
        browser.find("td a", "99999")
        drag = ActionChains(browser.driver).click_and_hold(browser.find("canvas"))
        drag.move_by_offset(40, 0).release().perform()
        browser.find("a.button", "Zoom out")
        self.assertRegex(browser.driver.current_url, r"from=\d+&to=\d+")

    def test_follows_a_running_job_and_its_timeline_leads_to_a_task(self):
        browser = self.browser
        gate = browser.state / "gate"
        browser.launch("submit", "--master", "local[1]", SCENARIOS, "idle_then_busy", str(gate))
        browser.until((gate / "arrived").exists)
        browser.open("apps/last/stages/0")
        browser.find(".stats", "0 of 2")
        # The one task's bar fills the one lane.
        point = ActionChains(browser.driver).move_to_element_with_offset(
            browser.find("canvas"), 0, 7
        )
        point.click().perform()
        browser.find(".page-title", "Task 0\nrunning")
        (gate / "opened").touch()
        browser.find(".page-title", "Task 0\nsucceeded")


if __name__ == "__main__":
    unittest.main()
