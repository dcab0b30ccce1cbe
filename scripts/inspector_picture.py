"""Take docs/inspector.png, a picture of the demo: python -m scripts.inspector_picture."""

import json
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.browser import chromium, settle

PICTURE = Path(__file__).parent.parent / "docs" / "inspector.png"


def main() -> None:
    command = [sys.executable, "-m", "ecphora", "demo", "--ui", "--json"]
    with chromium() as browser, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            announced = json.loads(server.stdout.readline())
            page = browser.new_page(
                viewport={"width": 1300, "height": 848}, device_scale_factor=1.25
            )
            page.goto(announced["link"])
            page.goto(f"{announced['url']}/#/ask?q=why did checkout go down?&budget=300")
            expect(page.get_by_role("status")).to_have_text("Live")
            settle(page)
            page.screenshot(path=PICTURE)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
