"""isacheck embed for initrds and bare guards."""
import os
import random
import resource

import pytest

from support import BUILD, isacheck, isacheck_json, need, packages, run
from support.images import cpio_of
from support.initrds import COMPRESSORS, compressed, with_bootconfig

INIT = b"#!/bin/sh\necho real\n"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def archive(folder, files):
    """A value is a file's bytes, ("link", target) or ("hard", other name)."""
    for name, value in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(value, bytes):
            path.write_bytes(value)
            path.chmod(0o755)
        elif value[0] == "link":
            path.symlink_to(value[1])
        else:
            path.hardlink_to(folder / value[1])
    return cpio_of(folder)


@pytest.fixture
def main(tmp_path):
    return archive(tmp_path / "main", {"init": INIT, "data": random.Random(1).randbytes(50_000)})


@pytest.fixture
def microcode(tmp_path):
    return archive(tmp_path / "early", {"kernel/x86/microcode/GenuineIntel.bin": b"patch"})


def embed(tmp_path, initrd, *options, status=0):
    (tmp_path / "in").write_bytes(initrd)
    result = isacheck("embed", "in", "-o", "out", "--require", "v3", *options, status=status)
    assert (tmp_path / "in").read_bytes() == initrd
    assert not list(tmp_path.glob(".*"))
    assert (tmp_path / "out").exists() == (status == 0)
    return result.stderr if status else (tmp_path / "out").read_bytes()


def unpack_plain(folder, data):
    """As the kernel would: one archive after another, the last name winning."""
    folder.mkdir()
    (folder.parent / "plain").write_bytes(data)
    with open(folder.parent / "plain", "rb", buffering=0) as stream:
        while stream.tell() < len(data):
            run(need("cpio"), "-idu", stdin=stream, cwd=folder)
    return folder


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_the_input_is_kept_and_embedding_again_does_not_stack(tmp_path, main, microcode,
                                                              compression):
    body = microcode + compressed(main, compression)
    trailer = with_bootconfig(body)[len(body):]
    first = embed(tmp_path, body + trailer, "--name", 'A "name" # here', "--on-fail", "warn")
    assert first.startswith(body) and first.endswith(trailer)
    facts = isacheck_json("embed", "out", "--inspect")
    assert (facts["compression"], facts["bootconfig"]) == (compression, True)
    assert (facts["policy"]["name"], facts["policy"]["on_fail"]) == ('A "name" # here', "warn")
    assert embed(tmp_path, first) == embed(tmp_path, body + trailer)


@pytest.mark.parametrize("compression", ["gzip", "zstd", "xz", "lz4", "none"])
def test_debians_tools_still_read_it(tmp_path, main, microcode, compression):
    embed(tmp_path, microcode + compressed(main, compression))
    tools = packages.unpacked("initramfs-tools-core") / "usr/bin"
    unpacker = packages.file_in("usr/bin/unmkinitramfs", "initramfs-tools-core",
                                "initramfs-tools-bin")
    environment = os.environ | {"PATH": f"{tools}:{unpacker.parent}:{os.environ['PATH']}"}
    before = run("lsinitramfs", "in", env=environment, status=None)
    after = run("lsinitramfs", "out", env=environment, status=None)
    assert set(after.stdout.split()) >= set(before.stdout.split()) >= {"init", "data"}
    run("unmkinitramfs", "out", "unpacked", env=environment, status=None)
    assert INIT in [path.read_bytes() for path in tmp_path.glob("unpacked/**/*init")]

    if after.returncode != before.returncode and unpacker.parent != tools:
        pytest.xfail("Debian 13's unmkinitramfs reports failure after any appended archive")
    assert after.returncode == before.returncode


@pytest.mark.parametrize("files", [
    {"init": INIT},
    {"bin/real": INIT, "init": ("link", "bin/real")},
    {"a": INIT, "init": ("hard", "a")},
    {"init": INIT, "z": ("hard", "init")},
], ids=["file", "symlink", "last hard link", "first hard link"])
def test_each_kind_of_init(tmp_path, files):
    root = unpack_plain(tmp_path / "root", embed(tmp_path, archive(tmp_path / "main", files)))
    assert os.readlink(root / "init") == "isacheck-init"
    for name in files.keys() - {"init"} | {"isacheck-real-init"}:
        assert (root / name).read_bytes() == INIT and os.access(root / name, os.X_OK)


def test_the_last_init_is_the_real_one(tmp_path, main):
    guarded = embed(tmp_path, main)
    overlaid = guarded + archive(tmp_path / "overlay", {"init": b"later"})
    (tmp_path / "overlaid").write_bytes(overlaid)
    assert not isacheck_json("embed", "overlaid", "--inspect")["guarded"]
    root = unpack_plain(tmp_path / "root", embed(tmp_path, overlaid))
    assert (root / "isacheck-real-init").read_bytes() == b"later"


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_a_truncated_initrd(tmp_path, main, compression):
    assert "truncated" in embed(tmp_path, compressed(main, compression)[:30_000], status=2)


def test_endless_padding_is_refused(tmp_path, main):
    assert "damaged" in embed(tmp_path, compressed(main + bytes(65 << 20), "zstd"), status=2)


def test_other_files(tmp_path, microcode):
    assert "no archive" in embed(tmp_path, b"", status=2)
    assert "cannot be read as an ISO, an initrd" in embed(tmp_path, b"Dear support", status=2)
    assert "has no /init" in embed(tmp_path, microcode, status=2)


def test_the_input_is_never_the_output(tmp_path, main):
    (tmp_path / "in").write_bytes(main)
    (tmp_path / "alias").symlink_to("in")
    assert "never changed" in isacheck("embed", "in", "-o", "alias", "--require", "v3",
                                       status=2).stderr
    assert (tmp_path / "in").read_bytes() == main


def test_a_failed_write_keeps_the_old_output(tmp_path, main):
    (tmp_path / "in").write_bytes(main)
    (tmp_path / "out").write_text("old")
    isacheck("embed", "in", "-o", "out", "--require", "v3", status=2,
             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000)))
    assert (tmp_path / "out").read_text() == "old" and not list(tmp_path.glob(".*"))


def test_an_initrd_with_keys_stays_private(tmp_path, main):
    (tmp_path / "in").touch(0o600)
    embed(tmp_path, main)
    assert (tmp_path / "out").stat().st_mode & 0o777 == 0o600


def test_a_bare_efi_guard_takes_a_policy(tmp_path):
    embed(tmp_path, (BUILD / "efi/isacheckx64.efi").read_bytes(), "--next", "grub.efi")
    policy = isacheck_json("embed", "out", "--inspect")["policy"]
    assert (policy["require"], policy["next"]) == ("x86-64-v3", "grub.efi")
