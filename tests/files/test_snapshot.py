import os
import zipfile

from tests.project import KEY, RIGHT, honest, lot, using, working
from tests.site import site


def visible(project, server, materials):
    project.task(lot("a"), materials=materials)
    assert project.run(script=working(using(("list_files", {"glob": "**"}), then=RIGHT))).code == 0
    return {line.rpartition(" (")[0] for line in server.of("worker")[1].last.splitlines()}


def test_folders_leave_out_what_is_ignored_secret_or_outside(project, server):
    left_out = [".env.local", "id_rsa", ".git/config", "build/x", "sub/local.txt", "~$lock.docx", "__pycache__/x.pyc"]
    for name in [
        *left_out,
        "sub/kept.log",
        "other.log",
        "sub/a.txt",
        "reports/old/journal.db",
        "reports/old/journal.lock",
    ]:
        project.write(name, "x")
    project.write(".gitignore", "build/\r\n*.log\r\n".encode("utf-8-sig"))
    project.write("sub/.gitignore", "local.txt\n!kept.log\n")
    project.write("server.pem", "-----BEGIN RSA PRIVATE KEY-----\nx")
    project.write("notes.md", f"my key is {KEY}")
    (project.base / "outside.txt").write_text("x")
    links = {
        "out": "../outside.txt",
        "alias": ".env.local",
        "loop": ".",
        "fine": "log.txt",
        "self": "self",
    }
    for name, target in links.items():
        os.symlink(target, name)
    os.mkfifo("pipe")
    expected = {".gitignore", "sub/.gitignore", "sub/kept.log", "sub/a.txt", "log.txt", "routing.yaml", "fine"}
    assert visible(project, server, ".") == expected


def test_a_file_or_folder_that_the_user_names_is_included(project, server):
    for name in (".env", "build/x", "odd [1].txt", os.fsdecode(b"in/caf\xe9")):
        project.write(name, "x")
    project.write(".gitignore", "build/")
    assert len(visible(project, server, [".env", "build", "odd [1].txt", "in/*"])) == 4


def test_a_named_link_may_not_leave_the_root(project):
    os.symlink(project.base / "home", "door")
    project.task(materials="door/")
    assert "leaves the root" in project.tour("check", "task.yaml").err


def test_input_past_a_limit_is_refused(project):
    with zipfile.ZipFile("bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb, bomb.open("x", "w") as part:
        for _ in range(201):
            part.write(bytes(1_000_000))
    os.truncate(project.write("huge.txt", ""), 101_000_000)
    for name in ("bomb.docx", "huge.txt"):
        project.task(materials=name)
        run = project.tour("check", "task.yaml")
        assert run.code == 2
        assert "limit" in run.err
        assert name in run.err
    os.truncate("task.yaml", 11_000_000)
    assert "limit of 10 MB" in project.tour("check", "task.yaml").err


def test_a_url_is_fetched_once_and_kept(project, server):
    pages = {
        "/old": (302, {"location": "/log"}, ""),
        "/log": "<script>x()</script><p>It carried <b>1,250</b> people.</p>",
        "/big": (200, {}, bytes(21_000_000)),
    }
    seen = []
    with site(pages, seen) as url:
        project.task(
            lot("a", materials=f"{url}/old", criteria={"figures_from": f"{url}/old"}),
            materials=f"{url}/old",
            budget=0.01,
        )
        assert project.run().code == 4
        assert [path for path, _ in seen] == ["/old", "/log"]
        for page, told in [("/gone", "404"), ("/big", "limit")]:
            project.task(materials=url + page)
            assert told in project.run(out="other").err
    run = project.resume("--budget", 5, script=honest)
    assert run.code == 0
    assert f"{url}/old" in run.read("report.md")
    assert "It carried 1,250 people." in server.requests[0].text
    assert "x()" not in server.requests[0].text
