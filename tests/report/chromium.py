"""Drives a headless Chromium over pipes, on local files.

    chromium.py PROFILE_FOLDER PAGE...

prints, as JSON, what the browser made of each page.
"""

import json
import os
import pathlib
import subprocess
import sys

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # It refuses to start as root otherwise.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Chromium:
    def __init__(self, profile):
        # The browser reads commands from descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *FLAGS],
            env={**os.environ, "HOME": profile, "XDG_CONFIG_HOME": profile},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                sys.exit("chromium ended early")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        command = {"id": 1, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply:
            sys.exit(f"{method}: {reply['error']}")
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=pathlib.Path(path).absolute().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"][
            "value"
        ]

    def look(self, width, scheme="light", media="screen"):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", media=media, features=features)

    def hover(self, selector):
        place = self.value(f"""(target => {{
            if (!target) return null;
            target.scrollIntoView();
            const box = target.getBoundingClientRect();
            return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }})(document.querySelector({json.dumps(selector)}))""")
        if place:
            self.call("Input.dispatchMouseEvent", type="mouseMoved", **place)

    def close(self):
        self.process.stdin.close()
        self.process.wait()


def of_all(selector, script):
    return f"[...new Set([...document.querySelectorAll('{selector}')].flatMap(e => {script}))]"


def observe(browser, path):
    tips = of_all(".tip", "e.checkVisibility() ? [e.innerText] : []")
    browser.look(1000)
    browser.open(path)
    seen = {
        "elements": browser.value(of_all("*", "e.localName")),
        "attributes": browser.value(of_all("*", "e.getAttributeNames()")),
        "link_origins": browser.value(of_all("a", "e.protocol + e.host")),
        "text": browser.value("document.body.innerText"),
        "svg_text": browser.value(of_all("svg text, svg title", "e.textContent")),
        "tips_at_rest": browser.value(tips),
    }
    browser.hover(".at")
    seen["tips_on_hover"] = browser.value(tips)
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
    for name, look in {"light": (), "dark": ("dark",), "paper": ("dark", "print")}.items():
        browser.look(1000, *look)
        seen[name] = browser.value("getComputedStyle(document.body).backgroundColor")
    browser.look(380)
    seen["narrow_width"] = browser.value("document.documentElement.scrollWidth")
    seen["requests"] = [
        sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")
    ]
    seen["complaints"] = [logged["entry"]["text"] for logged in browser.seen("Log.entryAdded")]
    return seen


if __name__ == "__main__":
    chromium = Chromium(sys.argv[1])
    try:
        print(json.dumps([observe(chromium, page) for page in sys.argv[2:]]))
    finally:
        chromium.close()
