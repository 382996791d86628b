"""Profiles a program whose names are markup, and uses the page as a person would."""

import json
import re
import subprocess
from pathlib import Path

from browser import Browser

MARKUP = "</script><img src=x onerror=alert(1)><!--<script>"
SOURCE = f"""struct img {{}};
template <class T>
__global__ void script(const float* in, float* out) {{
  __shared__ float tile[50 * 32];  // {MARKUP} {{{{profile}}}}
  tile[threadIdx.x * 32] = in[blockIdx.x * 64 + threadIdx.x];
  __syncthreads();  // 转置
  out[threadIdx.x * 8] = 2 * tile[0];
}}
int main(int argc, char**) {{
  float* data;
  cudaMalloc(&data, 1 << 16);
  if (argc == 1) script<img><<<3, 50>>>(data, data + 4096);
  return cudaDeviceSynchronize();
}}
"""
path = Path(MARKUP + " a.cu")
path.parent.mkdir()
path.write_bytes(b"\xef\xbb\xbf" + SOURCE.replace("\n", "\r\n").encode("gbk"))
subprocess.run(["heddle", "profile", "--html", "page.html", "--json", "report.json", path], check=True)
# The same kernel under another name, as if it had been faster.
before = json.loads(Path("report.json").read_text())
before["launches"][0] |= {"kernel": MARKUP, "symbol": "old", "estimated_microseconds": 0.5}
Path("<b>.json").write_text(json.dumps(before))
subprocess.run(["heddle", "profile", "--html", "compared.html", "--compare", "<b>.json", path], check=True)
subprocess.run(["heddle", "profile", "--html", "bounds.html", Path(__file__).with_name("course.cu"), "--", "bounds"],
               check=True)
subprocess.run(["heddle", "profile", "--html", "empty.html", path, "--", "idle"], check=True)


def luminance(colour):
    red, green, blue = (((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in re.findall(r"\d+", colour))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def assert_quiet(browser):
    assert not browser.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"), browser.events
    assert not browser.seen("Page.javascriptDialogOpening")
    fetched = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
    assert len([url for url in fetched if not url.startswith("data:")]) == 1, fetched


def width(selector):
    return browser.get(selector, "getBoundingClientRect().width")


with Browser() as browser:
    browser.open("page.html")
    assert browser.value("[document.images.length, document.scripts.length]") == [0, 2]
    assert browser.get("#kernel") == "script<img>"
    assert browser.get("#source .file") == str(path)
    assert f"// {MARKUP} {{{{profile}}}}" in browser.get("#source")
    assert f"{path}:5, in script<img>" in browser.get("#findings")

    last_but_one = browser.value("[...document.querySelectorAll('[role=option]')].at(-2).id")
    browser.point_at(f"#{last_but_one}", click=True)
    assert browser.get("#warp-title") == "One warp at line 7"
    assert "global store: 32 sectors, where 4 would do" in browser.get("#warp")
    sectors = browser.get("#warp svg", "innerHTML")
    browser.press("ArrowUp")
    browser.press("ArrowUp")
    assert browser.get("[aria-selected=true] .number") == "5"
    assert "shared store: 32 wavefronts, where 1 would do" in browser.get("#warp")
    assert browser.get("#warp svg", "innerHTML") != sectors
    assert browser.get("#warp svg", "querySelectorAll('.wire').length") == 32

    assert browser.get("#threads", "querySelectorAll('.unused').length") == 14
    browser.point_at("#blocks rect:nth-child(3)")
    browser.point_at("#threads rect:nth-child(41)")
    assert "= 2 * 50 + 40 = 140" in browser.get("#arithmetic")
    assert "lane = 40 % 32 = 8" in browser.get("#arithmetic")

    reached = set()
    browser.get("#findings button", "focus()")
    for _ in range(16):
        browser.press("Tab")
        reached.add(browser.value("document.activeElement.id"))
    assert reached >= {"kernel", "heat", "source", "blocks", "threads", "occupancy", "clock", "timeline"}, reached
    browser.get("#threads", "focus()")
    browser.press("ArrowUp")
    assert "= 2 * 50 + 8 = 108" in browser.get("#arithmetic")
    browser.get("#occupancy", "focus()")
    browser.press("ArrowRight")
    assert browser.get("#occupancy-readout").startswith("65 to 96 threads: 21 blocks on an SM")
    assert "an estimate" in browser.get("#occupancy-note")
    assert "memory bounds it" in browser.get("#roofline-readout")
    assert "script<img>, in default stream" in browser.get("#timeline-readout")

    for scheme in ("light", "dark"):
        browser.prefer(scheme)
        paper = luminance(browser.value("getComputedStyle(document.querySelector('section')).backgroundColor"))
        assert (paper > 0.5) == (scheme == "light")
        for selector in ("h2", ".note", ".mark", "#findings button"):
            ink = luminance(browser.value(f"getComputedStyle(document.querySelector('{selector}')).color"))
            assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5, (scheme, selector)
    browser.resize(400, 800)
    assert browser.value("document.documentElement.scrollWidth") <= 400
    assert_quiet(browser)

    assert browser.get("#comparison", "hidden")

    browser.open("compared.html")
    assert browser.value("[document.images.length, document.scripts.length]") == [0, 2]
    assert browser.get("#comparison-title") == "Compared with <b>.json"
    assert re.fullmatch(rf"script<img> \(was {re.escape(MARKUP)}\): [\d.]+ times as slow", browser.get("#changes h3"))
    assert 0 < 3 * width("#changes .bar") < width("#changes .bar.leading")
    assert "new findingbank-conflict" in browser.get("#changes table")
    assert browser.value("document.documentElement.scrollWidth") <= 400
    assert_quiet(browser)

    browser.resize(1400, 1000)
    browser.open("bounds.html")
    assert browser.get("#ranking-title") == "Estimated time on the H100"
    assert "Times are estimates" in browser.get("#accuracy")
    assert browser.get("#findings button").endswith("one_total")
    assert re.fullmatch(r"Saves about [\d.]+ µs of [\d.]+ µs\.", browser.get("#findings .gain"))
    names = browser.value("[...document.querySelectorAll('#times button')].map((each) => each.textContent)")
    assert (names[0], names[-1], len(names)) == ("one_total", "idle", 8), names
    assert width("#times > div:first-child .bar") > 20 * width("#times > div:last-child .bar")
    browser.point_at(f"#times > div:nth-child({names.index('one_bank') + 1}) button", click=True)
    assert browser.get("#bound-title").endswith("bound by shared memory throughput")
    assert browser.get("#bounds .leading", "previousSibling.textContent") == "shared memory throughput"
    browser.get(f"#times > div:nth-child({names.index('stream') + 1}) button", "focus()")
    browser.press("Enter")
    assert browser.get("#bound-title").endswith("bound by DRAM bandwidth")
    assert "16.8 MB is read from L2" in browser.get("#traffic")
    assert_quiet(browser)

    browser.open("empty.html")
    assert browser.get("#ranking", "hidden")
    assert browser.get("#findings-note") == "No kernel ran to its end."
    assert_quiet(browser)
