"""Small boot images around real kernels and loaders."""
import gzip
from pathlib import Path

from support import SOURCE, need, run

INIT_REACHED = "the real init is running"


def v3_init(path):
    """An init that dies on a processor below x86-64-v3, and otherwise says INIT_REACHED."""
    run("gcc", "-O2", "-march=x86-64-v3", "-D_GNU_SOURCE", "-static", "-s", "-o", path,
        SOURCE / "tests/boot/v3_init.c")
    return path


def cpio_of(folder):
    names = "".join(f"{path.relative_to(folder)}\n" for path in sorted(folder.rglob("*")))
    return run(need("cpio"), "--quiet", "-o", "-H", "newc", "-R", "0:0", cwd=folder,
               input=names.encode(), errors=None).stdout


def v3_initrd(path):
    root = Path(f"{path}.root")
    root.mkdir()
    v3_init(root / "init")
    path.write_bytes(gzip.compress(cpio_of(root), 1, mtime=0))
    return path


def fat_image(path, files, spare_kib=2048):
    """`files` maps a path in the image to a file here, or to text or bytes."""
    root = Path(f"{path}.root")
    size = 0
    for name, source in files.items():
        data = source.read_bytes() if isinstance(source, Path) else source
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        size += (root / name).write_bytes(data.encode() if isinstance(data, str) else data)
    run(need("mkfs.fat"), "-C", path, (size // 1024 + spare_kib + 31) // 32 * 32)
    run(need("mcopy"), "-s", "-i", path, *root.iterdir(), "::")
    return path
