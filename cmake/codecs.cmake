# The codecs and the file types that a build can leave out. Each has an option NOCK_WITH_<name> and a
# macro of that name. A codec also has one or more pkg-config modules.
set(nock_part_definitions "")

macro(nock_add_part name description)
  option(NOCK_WITH_${name} "${description}" ON)
  list(APPEND nock_part_definitions NOCK_WITH_${name}=$<BOOL:${NOCK_WITH_${name}}>)
  if(NOCK_WITH_${name})
    list(APPEND nock_modules ${ARGN})
  endif()
endmacro()

nock_add_part(LZ4 "Read and write LZ4" liblz4)
nock_add_part(ZSTD "Read and write ZSTD" libzstd)
nock_add_part(SNAPPY "Read and write Snappy, in Parquet" snappy)
nock_add_part(GZIP "Read gzip text, and read and write gzip in Parquet" zlib)
nock_add_part(BROTLI "Read and write Brotli, in Parquet" libbrotlienc libbrotlidec libbrotlicommon)
nock_add_part(CSV "Read and write CSV and TSV")
nock_add_part(JSON "Read and write JSON and JSON Lines")
nock_add_part(PARQUET "Read and write Parquet")
