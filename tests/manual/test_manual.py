"""Runs the manual's examples as they are printed, and follows its links."""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def list_blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (SOURCE / "docs" / page).read_text(), re.M | re.S)


def with_any_numbers(line):
    return re.sub(r"\d+(\\\.\d+)?", r"[\\d.]+", re.escape(line)).replace("cpu", ".*")


def test_the_walkthrough_runs_and_prints_what_it_shows(tmp_path):
    printed = ""
    commands = set()
    for language, text in list_blocks("walkthrough.md"):
        if language == "sh":
            ran = subprocess.run(
                ["sh", "-ec", text],
                cwd=tmp_path,
                text=True,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            printed = ran.stdout
            assert ran.returncode == text.endswith("# exits with status 1\n"), text + printed
            commands.update(re.findall(r"^vbake (\w+)", text, re.M))
        else:
            for line in set(text.splitlines()) - {"..."}:
                assert re.search(f"^{with_any_numbers(line)}$", printed, re.M), (
                    f"{line}\nis not in\n{printed}"
                )
    assert commands >= {"check", "bake", "export", "diff"}
    assert all(
        (tmp_path / name).exists() for name in ("car.png", "edges.png", "heat.png", "for-unity.glb")
    )


def test_the_python_examples_run(tmp_path):
    subprocess.run("vbake demo -o car.glb --triangles 20000".split(), cwd=tmp_path, check=True)
    program = "".join(text for language, text in list_blocks("python.md") if language == "python")
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "1 part moved" in printed and "too long" in printed
    assert (tmp_path / "dusk.glb").exists()


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    pages = list((SOURCE / "docs").glob("*.md"))
    for page in [SOURCE / "README.md", *pages]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            assert not anchor or anchor in list_anchors(target), f"{page.name}: {file}#{anchor}"
    readme = (SOURCE / "README.md").read_text()
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
