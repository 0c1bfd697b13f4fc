"""How nock is built, and its programs run, for each platform. Everything goes to build/ports."""

import os
import shlex
import shutil
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import supplies
from supplies import PORTS, TOP, made_once, run

CODECS = "LZ4", "ZSTD", "GZIP", "SNAPPY", "BROTLI"
JOBS = len(os.sched_getaffinity(0))
WINE = {"WINEPREFIX": str(PORTS / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
# No drivers, services or add-ons, which take long to install and to start.
WINE["WINEDLLOVERRIDES"] = "mscoree,mshtml,winemenubuilder.exe,winebus.sys,wineusb.sys=d"

# The quickest level at which GCC optimises. It sees too little there to tell what is initialised.
QUICK_GCC = "-Og -Wno-maybe-uninitialized"

# Keeps CMake from the libraries that are installed here.
WITHOUT_THIS_SYSTEM = {
    "CMAKE_DISABLE_FIND_PACKAGE_PkgConfig": "ON",
    "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF",
    "CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH": "OFF",
    "CMAKE_MAKE_PROGRAM": shutil.which("ninja"),
}

# For each library that is built here: its folder of sources, its C files, its headers, its flags.
LIBRARIES = {
    "cmocka": ("cmocka", ["src/cmocka.c"], ["include/cmocka*.h"],
               ["-DHAVE_SIGNAL_H", "-DHAVE_INTTYPES_H", "-DHAVE_STRINGS_H"]),
    "lz4": ("lz4/lib", ["lz4.c", "lz4hc.c", "lz4frame.c", "xxhash.c"], ["lz4*.h"],
            ["-DXXH_NAMESPACE=LZ4_", "-DLZ4_FORCE_INLINE=static"]),
    "zstd": ("libzstd/lib", ["common/*.c", "compress/*.c", "decompress/*.c"], ["zstd*.h"],
             ["-DZSTD_DISABLE_ASM", "-DZSTD_NO_INLINE", "-DDYNAMIC_BMI2=0", "-DZSTD_TRACE=0"]),
    "z": ("zlib", ["adler32.c", "crc32.c", "deflate.c", "inf*.c", "trees.c", "zutil.c"],
          ["zlib.h", "zconf.h"], []),
}  # fmt: skip


@dataclass
class Port:
    name: str
    system: str  # as CMake names it
    processor: str
    compiler: list
    tools: str = ""  # the start of the names of ar and ranlib
    codecs: tuple = ("LZ4", "ZSTD", "GZIP")
    built_here: tuple = ("cmocka",)  # libraries, from their sources
    prefixes: list = field(default_factory=list)  # where the others are
    runner: list | None = field(default_factory=list)  # None if its programs cannot run here
    environment: dict = field(default_factory=dict)
    flags: str = QUICK_GCC
    link_flags: str = ""
    settings: dict = field(default_factory=dict)
    left_out: str = "^$"  # a pattern for test programs

    @property
    def folder(self):
        return PORTS / self.name

    @property
    def build_folder(self):
        return self.folder / "build"

    def script(self, name, command):
        """CMake wants each tool as one word."""
        path = self.folder / "tools" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n'
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
            path.chmod(0o755)
        return path

    def tool(self, name):
        is_zig = Path(self.compiler[0]).name == "zig"
        return [self.compiler[0], name] if is_zig else [f"{self.tools}{name}"]

    def build_libraries(self, prefix):
        (prefix / "include").mkdir(parents=True)
        (prefix / "lib").mkdir()
        system_headers = Path(run("pkg-config", "--variable=includedir", "libxxhash").strip())
        shutil.copy(system_headers / "xxhash.h", prefix / "include")
        for name in self.built_here:
            folder, sources, headers, flags = LIBRARIES[name]
            folder, objects = supplies.sources() / folder, prefix / name
            objects.mkdir()
            for header in (path for pattern in headers for path in folder.glob(pattern)):
                shutil.copy(header, prefix / "include")
            if self.system == "WASI":
                flags = [*flags, f"-I{TOP}/tests/support/wasi", "-D_WASI_EMULATED_SIGNAL"]
            command = *self.compiler, "-c", "-O1", "-w", "-fPIC", f"-I{prefix}/include", *flags
            files = [path for pattern in sources for path in folder.glob(pattern)]
            with ThreadPoolExecutor(JOBS) as pool:
                for job in [pool.submit(run, *command, path, cwd=objects) for path in files]:
                    job.result()
            run(*self.tool("ar"), "rcs", prefix / f"lib/lib{name}.a", *objects.iterdir())

    def cmake_options(self, *prefixes):
        """What builds any project for this platform, with libraries from these prefixes too."""
        own = made_once(self.folder / "libraries", self.build_libraries)
        settings = {
            "CMAKE_SYSTEM_NAME": self.system,
            "CMAKE_SYSTEM_PROCESSOR": self.processor,
            "CMAKE_BUILD_TYPE": "None",
            "CMAKE_C_COMPILER": self.script("cc", self.compiler),
            "CMAKE_AR": self.script("ar", self.tool("ar")),
            "CMAKE_RANLIB": self.script("ranlib", self.tool("ranlib")),
            "CMAKE_C_FLAGS": self.flags,
            "CMAKE_EXE_LINKER_FLAGS": self.link_flags,
            "CMAKE_PREFIX_PATH": ";".join(map(str, [*prefixes, own, *self.prefixes])),
            "CMAKE_MODULE_PATH": TOP / "tests/ports/cmake",
        }
        if self.name != "plain":
            settings |= WITHOUT_THIS_SYSTEM
        if self.runner:
            settings["CMAKE_CROSSCOMPILING_EMULATOR"] = ";".join(map(str, self.runner))
        return [
            "-GNinja",
            *(f"-D{key}={value}" for key, value in (settings | self.settings).items()),
        ]

    def configure(self):
        options = [f"-DNOCK_WITH_{codec}={codec in self.codecs}" for codec in CODECS]
        options += [
            "-DNOCK_WERROR=ON",
            "-DNOCK_TEST_OPTIONS=-O0",
            f"-DNOCK_BUILD_TESTS={'cmocka' in self.built_here}",
        ]
        run(
            "cmake",
            f"-S{TOP}",
            f"-B{self.build_folder}",
            *options,
            *self.cmake_options(),
            **self.environment,
        )

    def build(self):
        self.configure()
        run("ninja", f"-C{self.build_folder}", f"-j{JOBS}", "-k0", **self.environment)

    def run_tests(self):
        """Runs the C tests, and counts the programs and the tests in them by their outcomes."""
        options = "--output-on-failure", "--no-tests=error", f"-j{JOBS}", "-E", self.left_out
        if self.system == "Windows":
            # On a busy machine a program can stall under wine, for a cause that is not known.
            options += "--repeat", "after-timeout:2"
        report = run("ctest", "--test-dir", self.build_folder, *options, **self.environment)
        log = (self.build_folder / "Testing/Temporary/LastTest.log").read_text(errors="replace")
        # With WASI a skipped test can only say so, and then counts as passed for cmocka.
        outcomes = [test.partition("\n[") for test in log.split("[ RUN ")[1:]]
        skipped = sum(
            "skipped: " in said or end.startswith("  SKIPPED") for said, _, end in outcomes
        )
        return {
            "tests passed": len(outcomes) - skipped,
            "tests skipped": skipped,
            "programs run": report.count("   Passed "),
            "programs skipped": report.count("***Skipped"),
        }

    def program(self, name):
        return self.build_folder / (f"{name}.exe" if self.system == "Windows" else name)

    def run(self, program, *arguments, cwd=None, **variables):
        return run(*self.runner, program, *arguments, cwd=cwd, **self.environment | variables)


def plain():
    """The forms in plain C11, over the calls that macOS and the BSDs have too."""
    flags = f"{QUICK_GCC} -Wno-unused-parameter -DNOCK_PLAIN_C -DNOCK_PLAIN_POSIX"
    flags += " -Dvector_size=forbidden -D__int128=forbidden"
    return Port("plain", "Linux", "x86_64", ["gcc"], codecs=CODECS, flags=flags, runner=["env"])


def minimal():
    """Nothing optional, and nothing to be found but the xxHash header."""
    settings = {f"NOCK_WITH_{part}": "OFF" for part in ("CSV", "JSON", "PARQUET", "THREADS")}
    return Port(
        "minimal",
        "Linux",
        "x86_64",
        ["gcc"],
        codecs=(),
        built_here=(),
        flags="-O0",
        settings=settings,
    )


def musl():
    return Port(
        "musl", "Linux", "x86_64", ["musl-gcc"], built_here=tuple(LIBRARIES), runner=["env"]
    )


def x86():
    """This one finds its libraries through pkg-config, in a root of their own.

    It runs on that root's C library too, since the cross compiler's lacks iconv's tables.
    """
    root = supplies.i386_libraries()
    (cxx_folder,) = root.glob("usr/lib/gcc/*/*")
    (loader,) = root.glob("**/i386-linux-gnu/ld-linux.so.2")
    libraries = root / "usr/lib/i386-linux-gnu"
    return Port(
        "x86",
        "Linux",
        "i686",
        ["i686-linux-gnu-gcc", f"-L{cxx_folder}"],
        tools="i686-linux-gnu-",
        codecs=CODECS,
        runner=["env"],
        environment={
            "PKG_CONFIG_LIBDIR": libraries / "pkgconfig",
            "PKG_CONFIG_SYSROOT_DIR": root,
            "GCONV_PATH": libraries / "gconv",
        },
        link_flags=f"-Wl,--dynamic-linker={loader},--disable-new-dtags,-rpath,{loader.parent}",
        settings={
            "CMAKE_DISABLE_FIND_PACKAGE_PkgConfig": "OFF",
            "PKG_CONFIG_EXECUTABLE": shutil.which("pkg-config"),
        },
    )


def with_python(headers):
    return {"NOCK_BUILD_PYTHON": "ON", "Python_INCLUDE_DIRS": headers}


def windows(name, compiler, flags):
    python = supplies.windows_python()
    environment = WINE | {"WINEPATH": str(python / "Library/bin")}
    return Port(
        name,
        "Windows",
        "AMD64",
        compiler,
        tools="x86_64-w64-mingw32-",
        prefixes=[python / "Library"],
        runner=["wine"],
        environment=environment,
        flags=flags,
        link_flags="-static",
        settings=with_python(python / "include"),
    )


# Debian's MinGW defaults to the older C runtime. These two use the one that MSYS2 and Python do.
# Its library of POSIX threads then needs the older runtime's name for setjmp().
UCRT = ["-D_UCRT", "-D__MSVCRT_VERSION__=0xE00"]


def windows_gcc():
    gcc, specs = "x86_64-w64-mingw32-gcc-posix", PORTS / "ucrt.specs"
    PORTS.mkdir(parents=True, exist_ok=True)
    specs.write_text(run(gcc, "-dumpspecs").replace("-lmsvcrt", "-lucrt"))
    return windows(
        "windows-gcc",
        [
            gcc,
            f"-specs={specs}",
            *UCRT,
            "-Wl,--defsym,_setjmp=__intrinsic_setjmp",
            "-Wl,-u,__intrinsic_setjmp",
        ],
        QUICK_GCC,
    )


def windows_clang():
    runtime = Path(run("x86_64-w64-mingw32-gcc-posix", "-print-libgcc-file-name").strip()).parent
    linking = [
        "-Wno-unused-command-line-argument",
        "-fuse-ld=lld",
        f"-L{runtime}",
        "-lucrt",
        "-Wl,-Xlink=-alternatename:_setjmp=__intrinsic_setjmp",
    ]
    compiler = ["clang", "--target=x86_64-w64-mingw32", *UCRT, *linking]
    port = windows("windows-clang", compiler, "-O1")
    # These spend minutes in wine's file calls, which the build with GCC has shown to work.
    port.left_out = "^ipc_(repair_(recording|crashes)|write_refit)$"
    return port


def wasi():
    node = ["node", "--no-warnings", "--no-turbo-fast-api-calls", TOP / "tests/ports/run_wasi.mjs"]
    return Port(
        "wasi",
        "WASI",
        "wasm32",
        ["clang", "--target=wasm32-wasi", "--sysroot=/usr"],
        tools=str(Path(shutil.which("clang")).resolve().with_name("llvm-")),
        built_here=tuple(LIBRARIES),
        runner=node,
        flags="-O1",
    )


def by_zig(name, system, processor, target, **rest):
    """These are only built. Python's stable ABI is alike on them, so this Python's headers do."""
    caches = {f"ZIG_{scope}_CACHE_DIR": PORTS / "zig-cache" for scope in ("GLOBAL", "LOCAL")}
    compiler = [supplies.zig(), "cc", "-target", target, "-fno-sanitize=undefined", "-g0"]
    settings = with_python(sysconfig.get_path("include"))
    settings["CMAKE_USER_MAKE_RULES_OVERRIDE"] = TOP / "tests/ports/cmake/zig.cmake"
    return Port(
        name,
        system,
        processor,
        compiler,
        built_here=(),
        runner=None,
        flags="-O0",
        environment=caches,
        settings=settings,
        **rest,
    )


def macos(name, processor, target, platform):
    return by_zig(name, "Darwin", processor, target, prefixes=[supplies.macos_libraries(platform)])


def macos_arm64():
    return macos("macos-arm64", "arm64", "aarch64-macos", "osx-arm64")


def macos_x86_64():
    return macos("macos-x86-64", "x86_64", "x86_64-macos", "osx-64")


def freebsd():
    return by_zig("freebsd", "FreeBSD", "amd64", "x86_64-freebsd", codecs=())


def quietly_in_wine(*command):
    """Wine's services outlive the command, so they must not inherit a pipe that is being read."""
    nowhere = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.run(command, env=os.environ | WINE, check=False, **nowhere).returncode


def make_wine_prefix(folder):
    """Without the mount manager, which is a process that each look at a file would wait for."""
    folder.mkdir()
    service = r"HKLM\System\CurrentControlSet\Services\MountMgr"
    assert (
        quietly_in_wine(
            "wine", "reg", "add", service, "/v", "Start", "/t", "REG_DWORD", "/d", "4", "/f"
        )
        == 0
    )
    stop_wine()


def start_wine():
    made_once(Path(WINE["WINEPREFIX"]), make_wine_prefix)
    quietly_in_wine("wineserver", "--persistent=900")
    assert quietly_in_wine("wine", "wineboot") == 0


def stop_wine():
    quietly_in_wine("wineserver", "--kill")
    quietly_in_wine("wineserver", "--wait")
