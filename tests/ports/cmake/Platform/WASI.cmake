# CMake has this file itself from version 3.31 on.
set(WASI 1)
