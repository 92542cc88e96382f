"""Ways to use the review page: through its routes, as a command, and in Chromium."""

import html
import re
import subprocess
from contextlib import contextmanager

from werkzeug.test import Client

from tour.api.options import Options
from tour.page.app import create_app
from tour.page.guard import Guard
from tour.page.reader import RunReader
from tour.page.runner import Runner

HOST = "127.0.0.1:4000"
SECRET = "the-secret-of-this-test"


class Page:
    """The page's routes behind their guard, with no socket."""

    def __init__(self, folder, **flags):
        self.said = []
        self.reader = RunReader(folder)
        self.runner = Runner(self.reader, Options(**flags), self.said.append)
        self.guard = Guard(create_app(self.reader, self.runner), SECRET, HOST)
        self.client = Client(self.guard)

    def get(self, route, **query):
        return self.client.get(f"/{SECRET}/{route}", f"http://{HOST}", query_string=query or None)

    def part(self, name):
        return self.get("frame").json["parts"][name]

    def post(self, route="act", **form):
        return self.client.post(f"/{SECRET}/{route}", f"http://{HOST}", data=form)

    def token_for(self, **form):
        return re.search(r'name="agreed" value="(\w+)"', self.post(**form).json["terms"])[1]

    def act(self, **form):
        """Agrees to any terms, and waits for the job to end."""
        response = self.post(**form)
        if response.status_code == 402:
            response = self.post(**form, agreed=self.token_for(**form))
        self.runner.wait()
        return response

    def seen(self, lot):
        return re.search(r"seen=(\d+)", self.get("lot", lot=lot).text)[1]

    def items(self, lot, **query):
        return re.findall(r'<th scope="row">(.*?)</th>', self.get("table", lot=lot, **query).text)

    def crawl(self):
        """Every piece of HTML that the page leads to, by its address."""
        frame = self.get("frame").json
        found = {"": self.get("").text, **frame["parts"]}
        left = [tab["view"] for tab in frame["tabs"]] + addresses_in(" ".join(found.values()))
        while left:
            address = left.pop()
            if address not in found:
                response = self.get(address)
                assert response.status_code == 200, (address, response.text)
                found[address] = response.json["html"] if response.is_json else response.text
                left += addresses_in(found[address])
        return found


def addresses_in(text):
    return [html.unescape(found) for found in re.findall(r'data-(?:view|detail|source|editor)="([^"]+)"', text)]


@contextmanager
def command(project, *flags):
    """The real `tour open`, and the address that it printed."""
    process = project.spawn("open", project.out, "--no-browser", *flags, stdout=subprocess.PIPE)
    try:
        yield process, process.stdout.readline().strip()
    finally:
        process.kill()
        process.communicate()
