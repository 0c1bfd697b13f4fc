import re
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CONSUMER = Path(__file__).parent / "consumer"
# Stripped bytes, codecs aside: of what a program links to read and write IPC, and of everything.
IPC_BUDGET, SIZE_BUDGET = 1_000_000, 2_000_000
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-fsyntax-only"]
COMPILERS = {
    "gcc": ["gcc", "-std=c11", "-xc"],
    "clang": ["clang", "-std=c11", "-xc"],
    "g++": ["g++", "-std=c++17", "-xc++"],
    "clang++": ["clang++", "-std=c++17", "-xc++"],
}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory, build_folder):
    """An installed tree that has then been moved."""
    folder = tmp_path_factory.mktemp("install")
    command = ["cmake", "--install", build_folder, "--strip", "--prefix", folder / "first"]
    subprocess.run(command, check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def build_consumer(run, tmp_path):
    def build_consumer(*definitions):
        shutil.copytree(CONSUMER, tmp_path / "source")
        run("cmake", "-GNinja", "-Ssource", "-Bbuild", *(f"-D{entry}" for entry in definitions))
        run("ninja", "-Cbuild")

    return build_consumer


@pytest.fixture
def check_tree(run, check_copy):
    """Checks the command of an installed tree, and a program built through pkg-config."""

    def check_tree(tree):
        check_copy(tree / "bin/nock", "convert")
        (package,) = tree.rglob("nock.pc")
        flags = run("pkg-config", "--cflags", "--libs", "nock", PKG_CONFIG_PATH=package.parent)
        run("cc", CONSUMER / "copy.c", *flags.split(), "-ocopy")
        assert "libnock.so.0.2" in run("readelf", "--dynamic", "copy")
        check_copy("./copy", LD_LIBRARY_PATH=package.parents[1])

    return check_tree


def test_pkg_config_links_the_shared_library(prefix, check_tree):
    check_tree(prefix)


def test_pkg_config_links_the_static_library(prefix, run, check_copy):
    (package,) = prefix.rglob("nock.pc")
    flags = run("pkg-config", "--static", "--cflags", "--libs", package)
    run("cc", "-static", CONSUMER / "copy.c", *flags.split(), "-ocopy")
    check_copy("./copy")


@pytest.mark.parametrize("library", ["libnock.so", "libnock.a"])
def test_a_plugin_can_be_unloaded_after_threaded_work(prefix, run, tmp_path, library):
    table = pa.table({"a": range(1 << 20)})
    with pa.ipc.new_stream(tmp_path / "large.arrows", table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 17)
    (package,) = prefix.rglob("nock.pc")
    flags = run("pkg-config", "--static", "--cflags", "--libs", package).split()
    flags[flags.index("-lnock")] = f"-l:{library}"
    run("cc", "-shared", "-fPIC", CONSUMER / "plugin.c", *flags, "-oplugin.so")
    run("cc", CONSUMER / "host.c", "-ldl", "-ohost")
    run("./host", "./plugin.so", LD_LIBRARY_PATH=package.parents[1])


def test_find_package_gives_both_libraries(prefix, build_consumer, check_copy):
    build_consumer(f"CMAKE_PREFIX_PATH={prefix}")
    check_copy("build/copy")
    check_copy("build/copy_static")


def test_fetch_content_builds_the_library_alone(top, commit, build_consumer, run, check_copy):
    build_consumer(f"GIT_URL={top.as_uri()}", f"GIT_TAG={commit}")
    check_copy("build/copy")
    programs = run("find", "build/_deps/nock-build", "-type", "f", "-executable")
    assert programs == ""


@pytest.mark.parametrize(("off", "on"), [("lz4", "zstd"), ("zstd", "lz4")])
def test_a_subdirectory_builds_with_a_codec_off(top, build_consumer, run, check_copy, off, on):
    build_consumer(f"FOLDER={top}", f"NOCK_WITH_{off.upper()}=OFF", "NOCK_WERROR=ON")
    assert f"lib{off}" not in run("readelf", "--dynamic", "build/copy")
    check_copy("build/copy", codecs=[on])
    with pytest.raises(RuntimeError, match=f"(?i)error 4: .*{off}"):
        check_copy("build/copy", codecs=[off])


def test_the_unpacked_deb_works(build_folder, run, tmp_path, check_tree):
    (package,) = build_folder.glob("dist/*.deb")
    assert "libzstd" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "-x", package, "root")
    check_tree(tmp_path / "root/usr")


def test_the_unpacked_tarball_works(build_folder, run, tmp_path, check_tree):
    (package,) = build_folder.glob("dist/nock-*-Linux-*.tar.gz")
    run("tar", "xf", package, "--one-top-level=root", "--strip-components=1")
    check_tree(tmp_path / "root")


def test_the_command_comes_with_its_manual_and_completions(prefix):
    for name in "man/man1/nock.1", "bash-completion/completions/nock", "zsh/*/_nock":
        assert list(prefix.glob(f"share/{name}")), name


def test_the_shared_library_keeps_to_its_size_budget_and_exports_the_public_calls_alone(
    prefix, run
):
    (library,) = prefix.rglob("libnock.so")
    assert library.stat().st_size < SIZE_BUDGET
    exported = set(run("nm", "--dynamic", "--defined-only", "-j", library).split())
    preprocess = ["cc", "-E", f"-I{prefix}/include", prefix / "include/nock/nock.h"]
    text = run(*preprocess) + run(*preprocess, "-DNOCK_NO_INLINE")
    assert exported == set(re.findall(r'visibility\("default"\)[^;]*?\b(nock_\w+) *\(', text))


def test_a_build_for_ipc_alone_refuses_other_types_and_keeps_to_its_size_budget(
    top, build_consumer, run, tmp_path, check_copy
):
    parts = "CSV", "JSON", "PARQUET", "SNAPPY", "GZIP", "BROTLI"
    build_consumer(
        f"FOLDER={top}",
        "CMAKE_BUILD_TYPE=Release",
        "CMAKE_EXE_LINKER_FLAGS=-s -Wl,--gc-sections",
        "NOCK_WERROR=ON",
        *(f"NOCK_WITH_{part}=OFF" for part in parts),
    )
    check_copy("build/copy")
    assert (tmp_path / "build/copy").stat().st_size < IPC_BUDGET
    pq.write_table(pa.table({"a": [1]}), tmp_path / "in.parquet")
    with pytest.raises(RuntimeError, match="looks like a Parquet file"):
        run("build/copy", "in.parquet", "out.arrow")


def test_the_static_library_keeps_to_its_prefix(prefix, run):
    symbols = run("nm", "--extern-only", "--defined-only", "-j", *prefix.rglob("libnock.a")).split()
    assert symbols
    assert [name for name in symbols if not name.startswith("nock_")] == []


@pytest.mark.parametrize("compiler", COMPILERS.values(), ids=COMPILERS)
def test_each_header_compiles_alone(prefix, run, tmp_path, compiler):
    for header in prefix.glob("include/nock/*.h"):
        (tmp_path / f"{header.stem}.c").write_text(f"#include <nock/{header.name}>\n")
    run(*compiler, *STRICT, f"-I{prefix}/include", *tmp_path.glob("*.c"))


@pytest.mark.parametrize("compiler", COMPILERS.values(), ids=COMPILERS)
def test_headers_compile_before_and_after_arrows_own(prefix, run, tmp_path, compiler):
    lines = ["#include <arrow/c/abi.h>\n", "#include <nock/nock.h>\n"]
    (tmp_path / "after.c").write_text("".join(lines))
    (tmp_path / "before.c").write_text("".join(reversed(lines)))
    folders = [f"-I{prefix}/include", f"-isystem{pa.get_include()}"]
    run(*compiler, *STRICT, *folders, "before.c", "after.c")


def test_the_command_builds_for_aarch64_and_runs(top, run, tmp_path, check_copy):
    root = tmp_path / "arm64"
    names = "brotli", "lz4", "snappy", "xxhash", "zstd"
    packages = "zlib1g-dev", "libstdc++-12-dev", *(f"lib{name}-dev" for name in names)
    run(top / "scripts/debian-libraries.sh", root, "arm64", *packages)
    settings = [
        "CMAKE_SYSTEM_NAME=Linux",
        "CMAKE_SYSTEM_PROCESSOR=aarch64",
        "CMAKE_C_COMPILER=aarch64-linux-gnu-gcc",
        "CMAKE_BUILD_TYPE=None",
        f"CMAKE_EXE_LINKER_FLAGS=-static -L{root}/usr/lib/gcc/aarch64-linux-gnu/12",
        "NOCK_WERROR=ON",
    ]
    run(
        *["cmake", "-GNinja", f"-S{top}", "-Bbuild", *(f"-D{entry}" for entry in settings)],
        PKG_CONFIG_LIBDIR=root / "usr/lib/aarch64-linux-gnu/pkgconfig",
        PKG_CONFIG_SYSROOT_DIR=root,
    )
    run("ninja", "-Cbuild", "nock")
    assert "neon" in run("qemu-aarch64", "build/nock", "--version")
    check_copy("qemu-aarch64", "build/nock", "convert")
